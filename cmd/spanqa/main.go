// Command spanqa answers questions from text, and measures how well that went.
// Its commands are in cmd/internal/cli.
package main

import "github.com/spanqa/spanqa/cmd/internal/cli"

func main() { cli.Spanqa().Main() }
