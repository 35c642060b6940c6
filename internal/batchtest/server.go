// Package batchtest is a loopback server that imitates the batch jobs of OpenAI and
// Anthropic, as their documentation and SDKs describe them.
package batchtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Every reply takes so many tokens.
const inputTokens, outputTokens = 100, 10

// A Server has OpenAI's API under URL + "/v1", and Anthropic's under URL. A job
// ends when it is asked about for the second time, and gives its results in reverse.
// Change the fields only while no client is at work.
type Server struct {
	*httptest.Server

	// Reply answers the last message of a request. An empty reply is a bad request.
	Reply func(message string) string
	// Finishes is how many requests of a job are done before it expires; 0 for all.
	Finishes int
	// Room is how many requests may be in jobs that have not ended; 0 for any number.
	Room int
	// ReasoningTokens are among the tokens of each reply.
	ReasoningTokens int
	// RefusesSeed makes a request with a seed a bad one.
	RefusesSeed bool
	// Junk comes before the results.
	Junk string
	// Created is called when a job has been made. If it returns false, the client never hears of that.
	Created func() bool
	// Polled is called when a job is asked about.
	Polled func()

	mu    sync.Mutex
	files map[string]string
	jobs  []*job
}

type job struct {
	id       string
	created  time.Time
	metadata map[string]string
	entries  []entry
	finishes int
	polls    int
	refused  bool
}

// An entry is a request as either provider takes it.
type entry struct {
	ID           string `json:"custom_id"`
	Method, URL  string
	Body, Params request
}

type request struct {
	Model    string
	Seed     *int64
	Messages []struct{ Content json.RawMessage }
}

func (r request) lastMessage() (text string) {
	content := r.Messages[len(r.Messages)-1].Content
	var blocks []struct{ Text string }
	if json.Unmarshal(content, &blocks) != nil {
		_ = json.Unmarshal(content, &text)
	}
	for _, block := range blocks {
		text += block.Text
	}
	return text
}

// New starts a server, which the caller closes.
func New(reply func(message string) string) *Server {
	s := &Server{Reply: reply, files: map[string]string{}, Created: func() bool { return true }, Polled: func() {}}
	mux := http.NewServeMux()
	for _, routes := range []map[string]handler{s.openAI(), s.anthropic()} {
		for pattern, handle := range routes {
			mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
				s.mu.Lock()
				defer s.mu.Unlock()
				status, body := handle(r)
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(status)
				if lines, ok := body.(string); ok {
					fmt.Fprint(w, lines)
				} else {
					fmt.Fprint(w, line(body))
				}
			})
		}
	}
	s.Server = httptest.NewServer(mux)
	return s
}

// A handler's body is sent as JSON, unless it is a string.
type handler func(*http.Request) (status int, body any)

type object = map[string]any

func line(value any) string {
	data, _ := json.Marshal(value)
	return string(data) + "\n"
}

func failure(kind, message string) object {
	return object{"type": "error", "error": object{"type": kind, "message": message}}
}

// Jobs returns the size of each job that has been accepted.
func (s *Server) Jobs() (sizes []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, j := range s.jobs {
		if !j.refused {
			sizes = append(sizes, len(j.entries))
		}
	}
	return sizes
}

// Forget drops every job, as if they were another account's.
func (s *Server) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.jobs = nil
}

func (j *job) ended() bool { return j.polls >= 2 || j.refused }

func (j *job) expires(i int) bool { return j.finishes > 0 && i >= j.finishes }

// add makes a job, or returns nil if the entries are not well formed.
func (s *Server) add(entries []entry, metadata map[string]string) *job {
	seen, validID := map[string]bool{}, regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	for _, e := range entries {
		if seen[e.ID] || !validID.MatchString(e.ID) || e.Body.Model+e.Params.Model == "" {
			return nil
		}
		seen[e.ID] = true
	}
	queued := len(entries)
	for _, j := range s.jobs {
		if !j.ended() {
			queued += len(j.entries)
		}
	}
	j := &job{
		id: fmt.Sprint("batch_", len(s.jobs)+1), created: time.Now(), metadata: metadata,
		entries: entries, finishes: s.Finishes, refused: s.Room > 0 && queued > s.Room,
	}
	s.jobs = append(s.jobs, j)
	return j
}

// confirm answers the request that has made a job.
func (s *Server) confirm(body any) (int, any) {
	if !s.Created() {
		panic(http.ErrAbortHandler)
	}
	return http.StatusOK, body
}

// about answers a request about the job in its path.
func (s *Server) about(f func(*job) any) handler {
	return func(r *http.Request) (int, any) {
		id, _, _ := strings.Cut(r.PathValue("id"), ".")
		if i := slices.IndexFunc(s.jobs, func(j *job) bool { return j.id == id }); i >= 0 {
			return http.StatusOK, f(s.jobs[i])
		}
		return http.StatusNotFound, failure("not_found_error", "no such batch")
	}
}

func (s *Server) poll(describe func(*job) object) handler {
	return s.about(func(j *job) any {
		s.Polled()
		j.polls++
		return describe(j)
	})
}

// list gives the newest job first, and one on a page.
func (s *Server) list(cursor string, describe func(*job) object) handler {
	return func(r *http.Request) (int, any) {
		before := slices.IndexFunc(s.jobs, func(j *job) bool { return j.id == r.FormValue(cursor) })
		if before < 0 {
			before = len(s.jobs)
		}
		if before == 0 {
			return http.StatusOK, object{"data": []any{}, "has_more": false}
		}
		j := s.jobs[before-1]
		return http.StatusOK, object{"data": []any{describe(j)}, "has_more": before > 1, "first_id": j.id, "last_id": j.id}
	}
}
