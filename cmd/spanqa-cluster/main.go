// Command spanqa-cluster runs spanqa's eval and annotate on many machines, through
// Temporal. It is a module of its own, so that importers of the SDK never see its
// dependencies.
//
// Submit cuts a run into shards and puts them in a store. A workflow hands their
// numbers to workers, which put the results back. Submit then makes the run's folder of them.
package main

import "github.com/spanqa/spanqa/cmd/internal/cli"

type commands struct {
	cli.Globals

	Worker workerCommand `cmd:"" help:"Work on shards until stopped. Start one on each machine."`
	Submit submitCommand `cmd:"" help:"Have the workers make the calls of an eval or annotate command."`
	Status statusCommand `cmd:"" help:"Show how far jobs have come."`
}

func program() cli.Program {
	c := new(commands)
	return cli.Program{Name: "spanqa-cluster", Description: "Evaluate and annotate on many machines, through Temporal.", Commands: c, Cluster: &c.Submit}
}

func main() { program().Main() }
