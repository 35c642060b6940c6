package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/models"
	"github.com/spanqa/spanqa/qa/serve"
)

type serveCommand struct {
	Model  []string `sep:"none" placeholder:"[NAME=]M" help:"A model that requests can choose, as for ask. It may be repeated, and the first is the default."`
	Listen string   `placeholder:"HOST:PORT" help:"The default is 127.0.0.1:8484. Any address but loopback needs a token in SPANQA_TOKEN."`

	Workers uint16        `group:"Limits" placeholder:"N" help:"Requests that each model works on at once. The default is one for each core, or 8 with a language model."`
	Queue   uint16        `group:"Limits" default:"64" placeholder:"N" help:"Requests that may wait. The default is 64."`
	MaxBody uint32        `group:"Limits" placeholder:"BYTES" help:"The largest request. The default is 2 MiB."`
	Timeout time.Duration `group:"Limits" placeholder:"TIME" help:"The longest a request may take. The default is 1m."`

	corpusFlags
	Encoding string        `group:"Searching" placeholder:"NAME" help:"The files' encoding, if it is not UTF-8."`
	Refresh  time.Duration `group:"Searching" default:"10s" placeholder:"TIME" help:"How often to look for changed files, or 0 for never. The default is 10s."`

	answerFlags
	readerFlags
}

func (*serveCommand) Help() string {
	return "Example:\n\n\tspanqa serve --docs handbook\n\tcurl localhost:8484/v1/answer -d '{\"question\": \"Who signs expense claims?\"}'"
}

func (c *serveCommand) Run(ctx context.Context, term *console) error {
	c.Listen = cmp.Or(c.Listen, serve.DefaultAddress)
	options := serve.Options{
		Lang: c.Lang, Hits: c.hits(), Token: strings.TrimSpace(os.Getenv("SPANQA_TOKEN")),
		Queue: cmp.Or(int(c.Queue), -1), MaxBody: int64(c.MaxBody), Timeout: c.Timeout,
	}
	if err := cmp.Or(c.check(), options.CheckAddress(c.Listen)); errors.Is(err, serve.ErrNeedsToken) {
		return usagef("%w: set SPANQA_TOKEN", err)
	} else if err != nil {
		return usageError{err}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()

	var opened []*openModel
	defer func() {
		for _, model := range opened {
			model.Close()
		}
	}()
	if options.Models, err = c.models(ctx, term, &opened); err != nil {
		return err
	}
	var index *folderIndex
	if c.hits() > 0 {
		if index, err = c.openIndex(ctx, term, c.Lang, c.Encoding); err != nil {
			return err
		}
		defer index.Close()
		options.Retriever = index
	}
	server, err := serve.New(options)
	if err != nil {
		return usageError{err}
	}
	if err := announce(term, "http://"+listener.Addr().String()); err != nil {
		return err
	}
	if index != nil && c.Refresh > 0 {
		defer index.follow(ctx, term, c.Refresh)()
	}
	return server.Serve(ctx, listener)
}

func announce(term *console, url string) error {
	if term.json {
		return term.printJSON(map[string]string{"url": url})
	}
	_, err := fmt.Fprintln(term.out, "Serving on", url)
	return err
}

// follow refreshes the index every so often, until stop is called.
func (x *folderIndex) follow(ctx context.Context, term *console, every time.Duration) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	following.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(every):
			}
			if err := x.refresh(ctx, term); err != nil && ctx.Err() == nil {
				term.note("spanqa: %v", err)
			}
		}
	})
	return func() { cancel(); following.Wait() }
}

// models lists in opened what must be closed. --calibration and --fallback are the
// first model's, so that the others can be compared with it as they are.
func (c *serveCommand) models(ctx context.Context, term *console, opened *[]*openModel) (served []serve.Model, err error) {
	if len(c.Model) == 0 {
		c.Model = []string{models.Default(qa.Question{Lang: c.Lang})}
	}
	specs := []string{c.Fallback}
	for _, flag := range c.Model {
		_, spec := nameAndSpec(flag)
		specs = append(specs, spec)
	}
	var fallback *openModel
	if c.Fallback != "" {
		if fallback, err = c.open(ctx, term, c.Fallback, specs, c.fallbackReading()); err != nil {
			return nil, err
		}
		*opened = append(*opened, fallback)
	}
	flags := c.answerFlags
	for _, flag := range c.Model {
		name, spec := nameAndSpec(flag)
		model, err := c.open(ctx, term, spec, specs, c.reading())
		if err != nil {
			return nil, err
		}
		*opened = append(*opened, model)
		m := serve.Model{Name: name, LLM: model.options.LLM, Workers: int(c.Workers)}
		if m.Client, _ = model.Closer.(*backends.Client); fallback != nil {
			m.Workers = cmp.Or(m.Workers, max(8, runtime.GOMAXPROCS(0)))
		}
		if c.hits() > 0 { // then a named calibration is for the hits
			if m.HitReader, err = flags.reader(ctx, term, model, fallback, c.corpus()); err != nil {
				return nil, err
			}
			flags = flags.withoutFile()
		}
		if m.Reader, err = flags.reader(ctx, term, model, fallback, models.Corpus{}); err != nil {
			return nil, err
		}
		served, flags, fallback = append(served, m), flags.withoutFile(), nil
	}
	return served, nil
}

func (f answerFlags) withoutFile() answerFlags {
	if f.Calibration != "none" {
		f.Calibration = ""
	}
	return f
}

// nameAndSpec reads [NAME=]SPEC. A name that it makes up shows no address or folder.
func nameAndSpec(flag string) (name, spec string) {
	if named := regexp.MustCompile(`^([\pL\pN_.-]+)=(.+)$`).FindStringSubmatch(flag); named != nil {
		return named[1], named[2]
	}
	kind, rest, _ := strings.Cut(flag, ":")
	switch strings.ToLower(strings.TrimSpace(kind)) {
	case "llamacpp":
		return "llamacpp", flag
	case "vllm":
		rest, _, _ = strings.Cut(rest, "@")
	}
	return filepath.Base(cmp.Or(strings.TrimSpace(rest), flag)), flag
}
