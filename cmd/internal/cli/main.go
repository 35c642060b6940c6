// Package cli is the command line of spanqa, which spanqa-cluster shares. It is a
// thin shell over the SDK: flags in, SDK calls, output out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"
	"unicode/utf8"

	"github.com/alecthomas/kong"
)

// commands is the command line. Each command has a file of its own, and a
// method Run(context.Context, *console) error.
type commands struct {
	Globals

	Ask       askCommand       `cmd:"" help:"Answer a question from a text, or a folder of documents."`
	Calibrate calibrateCommand `cmd:"" help:"Find the confidence from which a model's answers are right often enough."`
	Serve     serveCommand     `cmd:"" help:"Answer over HTTP, with a page to compare models on."`
	Pull      pullCommand      `cmd:"" help:"Download a model ahead of time, or update it."`
	Score     scoreCommand     `cmd:"" help:"Score predictions against references."`
	Eval      evalCommand      `cmd:"" help:"Run a model, or a grid of settings, on a data set."`
	Compare   compareCommand   `cmd:"" help:"Test two runs against each other."`
	Annotate  annotateCommand  `cmd:"" help:"Turn documents into verified question-answer pairs."`
	Train     trainCommand     `cmd:"" help:"Train a reader, or tune a language model."`
	Distill   distillCommand   `cmd:"" help:"Turn documents into a trained reader: annotate, train and score."`
	Export    exportCommand    `cmd:"" help:"Write a language model as a GGUF file, for llama.cpp."`
	Data      dataCommand      `cmd:"" help:"Describe, convert and prepare data sets."`
	Tokens    tokensCommand    `cmd:"" help:"Compare tokenizers on a corpus."`
}

// Globals are the flags of every command.
type Globals struct {
	JSON     bool             `help:"Print the result as JSON."`
	Version  kong.VersionFlag `help:"Print the version."`
	LangFile []string         `sep:"none" placeholder:"F" help:"A language's rules and wording, to add to those built in. It may be repeated."`
}

func (g *Globals) globals() *Globals { return g }

// A Program is a command line, ready to be carried out once.
type Program struct {
	Name, Description string
	// Commands points to a struct like commands, which embeds [Globals].
	Commands interface{ globals() *Globals }
	// Cluster makes the calls of the [Runs] among them. If it is nil, this process does.
	Cluster Cluster
}

// Spanqa returns the command spanqa.
func Spanqa() Program {
	return Program{
		Name: "spanqa", Commands: new(commands),
		Description: "Answer questions from text in any language, and measure how well that went.\n\n" +
			"Example:\n\n\tspanqa ask \"Where is the key?\" --file notes.txt",
	}
}

// Exit codes other than 0, which a "no answer" gets too.
const (
	exitFailed = 1
	exitUsage  = 2
)

// A usageError is a wrong command line that only the command itself can notice.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main carries out the process's command line, and exits.
func (p Program) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(p.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func (p Program) parser(options ...kong.Option) *kong.Kong {
	info, _ := debug.ReadBuildInfo()
	return kong.Must(p.Commands, append(options,
		kong.Name(p.Name),
		kong.Description(p.Description),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"version": version(info)},
	)...)
}

// Run carries out one command line, and returns the exit code.
func (p Program) Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	cli, helped := p.Commands.globals(), false
	parser := p.parser(kong.Writers(stdout, stderr), kong.Exit(func(int) { helped = true }), kong.BindTo(ctx, (*context.Context)(nil)))
	command, err := parser.Parse(args)
	if helped {
		return 0
	}
	term := &console{in: stdin, out: stdout, notes: stderr, json: cli.JSON, langFiles: cli.LangFile, cluster: p.Cluster}
	if i := slices.IndexFunc(args, func(arg string) bool { return !utf8.ValidString(arg) }); i >= 0 {
		err = fmt.Errorf("the argument %.40q is not valid UTF-8", args[i]) // the parser would replace its bytes in silence
	} else if err != nil {
		err = usageError{err}
	} else if err = registerLanguages(cli.LangFile); err == nil {
		err = command.Run(term)
	}
	switch {
	case err == nil:
		return 0
	case errors.As(err, new(usageError)):
		term.note("%s: %v (see --help)", p.Name, err)
		return exitUsage
	default:
		term.note("%s: %v", p.Name, err)
		return exitFailed
	}
}
