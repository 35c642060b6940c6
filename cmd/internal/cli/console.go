package cli

import (
	"encoding/json"
	"fmt"
	"io"
)

// A console is where a command reads and writes.
type console struct {
	in    io.Reader
	out   io.Writer // results
	notes io.Writer // progress, notes and errors
	json  bool      // whether --json was given

	langFiles []string
	cluster   Cluster // nil unless other machines are to make the calls
}

// A Console is what the Run method of another package's command takes after its context.
type Console = *console

// Notes returns where progress and notes go.
func (c *console) Notes() io.Writer { return c.notes }

// Print prints a result as JSON if --json was given, and otherwise the text.
func (c *console) Print(result any, text string) error { return c.printResult(result, text) }

// noteLine is note for a line that is complete.
func (c *console) noteLine(line string) { c.note("%s", line) }

// note tells the user one line that is not part of the result.
func (c *console) note(format string, args ...any) {
	fmt.Fprintf(c.notes, format+"\n", args...)
}

// printJSON prints a result as one line of JSON.
func (c *console) printJSON(result any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
