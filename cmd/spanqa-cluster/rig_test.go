//go:build real

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
)

const (
	secret     = "sk-rig-7c41e09b"
	asMain     = "SPANQA_TEST_AS_MAIN"
	tokensIn   = 100
	tokensOut  = 10
	badLocker  = 13 // the model refuses every question about it
	shardLimit = "--shard-size=8"
)

// TestMain lets the test binary stand in for the command, so that a worker is a process that can be killed.
func TestMain(m *testing.M) {
	if os.Getenv(asMain) != "" {
		main()
	}
	os.Exit(m.Run())
}

// A rig is Temporal's dev server, a store, and a model on loopback that knows the colours of lockers.
type rig struct {
	testing.TB
	dir, address string
	database     []string // the server's flags for it; none keeps it in memory
	server       *exec.Cmd
	temporal     client.Client

	latency atomic.Int64
	calls   atomic.Int64 // that the model has answered
}

func newRig(t testing.TB, durable bool) *rig {
	r := &rig{TB: t, dir: t.TempDir(), address: freeAddress(t)}
	if durable {
		r.database = []string{"--db-filename", r.path("temporal.db")}
	}
	model := httptest.NewServer(r)
	t.Cleanup(model.Close)
	t.Setenv("OPENAI_BASE_URL", model.URL+"/v1")
	t.Setenv("OPENAI_API_KEY", secret)
	t.Setenv("TEMPORAL_ADDRESS", r.address)
	t.Setenv("SPANQA_STORE", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir()) // for what killed workers leave
	r.startServer()
	return r
}

func (r *rig) path(name ...string) string { return filepath.Join(r.dir, filepath.Join(name...)) }

func (r *rig) spawn(cmd *exec.Cmd) *exec.Cmd {
	r.Helper()
	if err := cmd.Start(); err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { kill(cmd) })
	return cmd
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

func (r *rig) startServer() {
	host, port, _ := strings.Cut(r.address, ":")
	server := exec.Command("temporal", append([]string{
		"server", "start-dev", "--headless", "--ip", host, "--port", port, "--dynamic-config-value", "frontend.enableServerVersionCheck=false",
	}, r.database...)...)
	server.Env = append(os.Environ(), "TEMPORAL_VERSION_CHECK_DISABLED=1")
	r.server = r.spawn(server)
	r.until("Temporal is up", func() bool {
		c, err := temporalFlags{}.dial(r.Context(), slog.DiscardHandler)
		if err == nil {
			r.temporal = c
			r.Cleanup(c.Close)
		}
		return err == nil
	})
}

// worker starts a worker, and returns once it is connected.
func (r *rig) worker(args ...string) *exec.Cmd {
	log, err := os.CreateTemp(r.dir, "worker-*.log")
	if err != nil {
		r.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(os.Args[0], append([]string{"worker"}, args...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), asMain+"=1"), log
	r.spawn(cmd)
	r.until("a worker has started", func() bool { return strings.Contains(r.read(filepath.Base(log.Name())), "waiting for shards") })
	return cmd
}

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (r *rig) read(name ...string) string {
	r.Helper()
	content, err := os.ReadFile(r.path(name...))
	if err != nil {
		r.Fatal(err)
	}
	return string(content)
}

var lockerNumber = regexp.MustCompile(`Locker (\d+) is`)

func colourOf(locker int) string { return []string{"red", "green", "blue"}[locker%3] }

// lockers writes a data set with some questions about each of n lockers, and returns its path.
func (r *rig) lockers(n, questions int) string {
	var rows bytes.Buffer
	for i := range n * questions {
		fmt.Fprintf(&rows, `{"id":"q%d","context":"Locker %d is %s, and it stands in the hall.","question":"What is its colour (%[1]d)?","answer":%[3]q}`+"\n", i, i%n, colourOf(i%n))
	}
	path := r.path(fmt.Sprintf("lockers-%d-%d.jsonl", n, questions))
	if err := os.WriteFile(path, rows.Bytes(), 0o600); err != nil {
		r.Fatal(err)
	}
	return path
}

func (r *rig) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	found := lockerNumber.FindAllSubmatch(body, -1)
	w.Header().Set("Content-Type", "application/json")
	if req.Header.Get("Authorization") != "Bearer "+secret {
		http.Error(w, `{"error":{"message":"wrong key"}}`, http.StatusUnauthorized)
		return
	}
	if found == nil {
		http.NotFound(w, req)
		return
	}
	var locker int
	_, _ = fmt.Sscan(string(found[len(found)-1][1]), &locker)
	if locker == badLocker {
		http.Error(w, `{"error":{"message":"not that locker"}}`, http.StatusBadRequest)
		return
	}
	time.Sleep(time.Duration(r.latency.Load()))
	r.calls.Add(1)
	reply := colourOf(locker)
	if bytes.Contains(body, []byte("Question 1")) {
		reply = fmt.Sprintf("Question 1: What colour is locker %d?\nAnswer: %s", locker, reply)
	}
	fmt.Fprintf(w, `{"choices":[{"message":{"role":"assistant","content":%q},"finish_reason":"stop"}],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, reply, tokensIn, tokensOut)
}

// detach submits a job, and returns its ticket.
func (r *rig) detach(args ...string) (t ticket) {
	r.Helper()
	got := carryOut(r.Context(), program(), append(append([]string{"submit"}, args...), "--detach", "--json")...)
	if err := json.Unmarshal([]byte(got.stdout), &t); err != nil || got.code != 0 {
		r.Fatalf("submit: %+v", got)
	}
	return t
}

// history returns the events of each run of a job, as text, from the last run back.
func (r *rig) history(ctx context.Context, job string) (runs [][]string) {
	for run := ""; ; {
		var events []string
		earlier := ""
		for list := r.temporal.GetWorkflowHistory(ctx, job, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); list.HasNext(); {
			event, err := list.Next()
			if err != nil {
				r.Fatal(err)
			}
			events, earlier = append(events, event.String()), earlier+event.GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
		}
		if runs, run = append(runs, events), earlier; run == "" {
			return runs
		}
	}
}
