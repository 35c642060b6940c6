package llamacpp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/internal/httpapi"
	"github.com/spanqa/spanqa/internal/gguf"
	"github.com/spanqa/spanqa/internal/llamaserver"
)

// Open returns a driver that runs its own llama-server on a GGUF file, from its
// first call until [Driver.Close]. The server listens on loopback, answers only
// this driver, and puts as many layers on the GPU as fit, if it was built for one.
//
// If the file is a LoRA adapter, it is applied to the base.gguf in its folder.
func Open(file string, options Options) *Driver {
	c := &child{
		file:    file,
		options: llamaserver.Options{Program: options.Program, Args: append(defaultArgs(), options.Args...), APIKey: rand.Text()},
		http:    options.HTTPClient,
		turn:    make(chan struct{}, 1),
	}
	c.life, c.end = context.WithCancel(context.Background())
	return &Driver{name: "gguf:" + file, template: options.Template, server: c}
}

// defaultArgs leaves alone what the server's own environment variables set.
func defaultArgs() []string {
	args := []string{"--offline"}
	if os.Getenv("LLAMA_ARG_CTX_SIZE") == "" {
		// The model's whole context can take more memory than its weights.
		args = append(args, "--ctx-size", "16384")
	}
	if threads := runtime.GOMAXPROCS(0); threads < runtime.NumCPU() && os.Getenv("LLAMA_ARG_THREADS") == "" {
		// The server knows nothing of a container's share of the processors.
		args = append(args, "--threads", strconv.Itoa(threads))
	}
	return args
}

// A child is a server that is started when it is needed, and again if it has crashed.
type child struct {
	file    string
	options llamaserver.Options
	http    *http.Client
	life    context.Context // ends with Close
	end     context.CancelFunc

	turn   chan struct{} // a lock that a caller can give up waiting for
	server *llamaserver.Server
	client *httpapi.Client
}

func (c *child) api(ctx context.Context) (*httpapi.Client, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c.life.Err() != nil {
		return nil, &backends.Error{Kind: backends.ErrUnreachable, Message: "the driver is closed", Final: true}
	}
	if c.server == nil {
		if err := c.start(ctx); err != nil {
			return nil, err
		}
	}
	if err := c.server.Err(); err != nil {
		c.server = nil
		return nil, failure(backends.ErrUnreachable, "%v", err)
	}
	return c.client, nil
}

func (c *child) start(ctx context.Context) error {
	loading, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()

	file, args, err := findModel(c.file)
	if err == nil {
		options := c.options
		options.Args = append(args, options.Args...)
		c.server, err = llamaserver.Start(loading, file, options)
	}
	if err != nil {
		return cmp.Or(loading.Err(), failure(backends.ErrNoModel, "%v", err))
	}
	c.client = connect(c.server.URL, c.options.APIKey, c.http)
	return nil
}

func (c *child) Close() error {
	c.end()
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	if c.server == nil {
		return nil
	}
	return errors.Join(c.client.Close(), c.server.Close())
}

// findModel returns the absolute path of the model to load for a GGUF file,
// and the flags that apply the file to it, if that is an adapter.
func findModel(path string) (model string, args []string, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return "", nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 1<<10))
	switch {
	case err != nil:
		return "", nil, err
	case !strings.HasPrefix(string(start), "GGUF"):
		return "", nil, fmt.Errorf("%s is not a GGUF file", path)
	case !gguf.IsAdapter(start):
		return path, nil, nil
	}
	model = filepath.Join(filepath.Dir(path), gguf.BaseFile)
	if _, err := os.Stat(model); err != nil {
		return "", nil, fmt.Errorf("%s is a LoRA adapter, and needs its model beside it: %w", path, err)
	}
	// The flag takes a row of comma-separated values.
	return model, []string{"--lora", `"` + strings.ReplaceAll(path, `"`, `""`) + `"`}, nil
}
