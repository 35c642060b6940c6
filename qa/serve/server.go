// Package serve answers questions over HTTP. It has a JSON API with an OpenAPI
// description, health and Prometheus endpoints, and a page to compare models on.
//
// Without a token it serves only this machine, and on Linux only its own user.
// Pages of other sites cannot call it either way, and a request can use only the
// models that it was given.
package serve

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"time"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/qa"
)

// A Model is a reader that requests can choose.
type Model struct {
	Name   string
	Reader qa.Reader
	// HitReader reads the retriever's hits, if that is not Reader: a calibration
	// for given passages does not hold for hits.
	HitReader qa.Reader

	// Client is set for a language model. It then takes free prompts, and requests
	// may set its adapter, system message and temperature. Those are answered by a
	// new reader, made from the Client and LLM.
	Client *backends.Client
	LLM    qa.LLMOptions

	// Workers is how many requests it works on at once. Zero means one for each
	// core, or 8 if there is a Client.
	Workers int
}

// Options are for [New]. Only Models is needed.
type Options struct {
	Models []Model // the first is the default
	Lang   string  // the language of requests that name none

	// Retriever finds the passages for a question that brings none.
	Retriever qa.Retriever
	Hits      int // as in [qa.RetrievalOptions]

	// Token is what requests must send as "Authorization: Bearer TOKEN". It is
	// needed to serve other machines and users.
	Token string
	// Guarded says that your own middleware or proxy decides who may call, so
	// that no token is needed for that.
	Guarded bool

	Queue   int           // how many requests may wait for a worker; zero means 64, and less means none
	MaxBody int64         // in bytes; zero means 2 MiB
	Timeout time.Duration // for a request, waiting included; zero means a minute
}

// A Server is an [http.Handler]. [Server.Serve] runs it by itself.
type Server struct {
	options  Options
	models   []*model
	admitted chan struct{} // holds a token for each request that waits or is worked on
	metrics  *metrics
	routes   *http.ServeMux
}

type model struct {
	Model
	working chan struct{} // holds a token for each request that is worked on
}

//go:embed openapi.json page
var files embed.FS

// New returns a server. It does not close the models or the retriever.
func New(options Options) (*Server, error) {
	switch {
	case len(options.Models) == 0:
		return nil, errors.New("a server needs a model")
	case options.MaxBody < 0 || options.Timeout < 0:
		return nil, errors.New("a server's limits of size and time cannot be negative")
	}
	options.MaxBody, options.Timeout = cmp.Or(options.MaxBody, 2<<20), cmp.Or(options.Timeout, time.Minute)
	s := &Server{options: options, routes: http.NewServeMux()}
	room := max(cmp.Or(options.Queue, 64), 0)
	for i, m := range options.Models {
		if m.Name == "" || m.Reader == nil {
			return nil, fmt.Errorf("model %d needs a name and a reader", i+1)
		} else if slices.Contains(s.names(), m.Name) {
			return nil, fmt.Errorf("two models are named %q", m.Name)
		}
		workers := runtime.GOMAXPROCS(0)
		if m.Client != nil {
			workers = 8
		}
		workers = cmp.Or(max(m.Workers, 0), workers)
		s.models, room = append(s.models, &model{m, make(chan struct{}, workers)}), room+workers
	}
	s.admitted = make(chan struct{}, room)
	s.metrics = newMetrics(func() int { return len(s.admitted) })

	s.routes.Handle("POST /v1/answer", s.endpoint(s.queued(s.answer)))
	s.routes.Handle("POST /v1/generate", s.endpoint(s.queued(s.generate)))
	s.routes.Handle("GET /v1/models", s.endpoint(s.describe))
	s.routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if err := s.authorise(r); err != nil {
			writeError(w, err)
			return
		}
		s.metrics.handler.ServeHTTP(w, r)
	})
	s.routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	for route, name := range map[string]string{
		"/{$}": "page/index.html", "/page.js": "page/page.js", "/page.css": "page/page.css", "/openapi.json": "openapi.json",
	} {
		s.routes.HandleFunc("GET "+route, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, name) })
	}
	return s, nil
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	s.routes.ServeHTTP(w, r)
}

func (s *Server) names() (names []string) {
	for _, m := range s.models {
		names = append(names, m.Name)
	}
	return names
}

// model returns the default for "".
func (s *Server) model(name string) (*model, error) {
	if i := slices.Index(s.names(), cmp.Or(name, s.models[0].Name)); i >= 0 {
		return s.models[i], nil
	}
	return nil, refuse(http.StatusBadRequest, "there is no model %.80q: choose one of %q", name, s.names())
}

func (s *Server) describe(*http.Request) (any, error) {
	type entry struct {
		Name string `json:"name"`
		LLM  bool   `json:"llm"`
	}
	var models []entry
	for _, m := range s.models {
		models = append(models, entry{m.Name, m.Client != nil})
	}
	return map[string]any{"models": models, "index": s.options.Retriever != nil}, nil
}
