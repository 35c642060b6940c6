package pool_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/backends/internal/wiretest"
	"github.com/spanqa/spanqa/backends/openai"
	"github.com/spanqa/spanqa/backends/pool"
	"github.com/spanqa/spanqa/prompt"
)

func TestConforms(t *testing.T) {
	backendtest.Conform(t, backendtest.Service{
		Open: func(url, key string) backends.Driver {
			return pool.New([]string{url + "/v1"}, func(address string) backends.Driver {
				return openai.New("some-model", openai.Options{URL: address, Key: key})
			}, pool.Options{})
		},
		Serve: wiretest.OpenAI,
	})
}

// A farm is hosts that each take a second to reply with their own name.
type farm struct {
	mu      sync.Mutex
	weights map[string]string
	faults  map[string]error
	notes   []string
	asked   []string // the contexts, in order
}

type host struct {
	*farm
	name string
}

func (h host) Name() string { return h.name }

func (h host) Describe(context.Context) (backends.Model, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	model := backends.Model{Provider: "test", Name: "m", Revision: h.name, Weights: "w" + h.weights[h.name], Slots: 2, Free: true}
	if errors.Is(h.faults[h.name], errInternal) {
		return model, nil
	}
	return model, h.faults[h.name]
}

func (h host) Generate(_ context.Context, req backends.Request) (backends.Reply, error) {
	time.Sleep(time.Second)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.asked = append(h.asked, req.ContextKey)
	return backends.Reply{Text: h.name, Finish: backends.Finished}, h.faults[h.name]
}

var (
	errDown     = &backends.Error{Kind: backends.ErrUnreachable}
	errLoading  = &backends.Error{Kind: backends.ErrUnavailable, Status: 503}
	errInternal = &backends.Error{Kind: backends.ErrUnavailable, Status: 500}
)

func newFarm(t *testing.T, names ...string) (*farm, *backends.Client) {
	f := &farm{weights: map[string]string{}, faults: map[string]error{}}
	open := func(name string) backends.Driver { return host{f, name} }
	client := backends.New(pool.New(names, open, pool.Options{Notify: func(note string) { f.notes = append(f.notes, note) }}), backends.Options{})
	t.Cleanup(func() { client.Close() })
	return f, client
}

func (f *farm) set(name, weights string, fault error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.weights[name], f.faults[name] = weights, fault
}

// ask has each of some callers ask five questions about each of its contexts,
// and returns how many replies each host gave, and how many hosts read a context.
func ask(t *testing.T, client *backends.Client, callers, contexts int, key func(caller, context int) string) (replies map[string]int, reads int) {
	var mu sync.Mutex
	var all sync.WaitGroup
	replies, read := map[string]int{}, map[string]bool{}
	for caller := range callers {
		all.Go(func() {
			for i := range 5 * contexts {
				reply, err := client.Generate(t.Context(), backends.Request{Prompt: prompt.Ask("?"), ContextKey: key(caller, i/5)})
				if err != nil {
					t.Error(err)
				}
				mu.Lock()
				replies[reply.Text]++
				read[reply.Text+key(caller, i/5)] = true
				mu.Unlock()
			}
		})
	}
	all.Wait()
	return replies, len(read)
}

func fresh(round string) func(int, int) string {
	return func(caller, context int) string { return fmt.Sprint(round, caller, context) }
}

func TestAContextHasOneHomeAndTheLoadIsShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client := newFarm(t, "a", "b", "c")
		if model, err := client.Model(t.Context()); err != nil || model.Slots != 6 || model.Revision != "w" {
			t.Errorf("got %+v, %v; want 6 slots, and a revision that names no host", model, err)
		}
		replies, reads := ask(t, client, 6, 20, fresh(""))
		if reads != 120 || min(replies["a"], replies["b"], replies["c"]) < 160 {
			t.Errorf("120 contexts were read %d times, with the replies %v", reads, replies)
		}
		if replies, _ := ask(t, client, 6, 4, func(int, int) string { return "the only one" }); len(replies) != 3 {
			t.Errorf("one context with many callers got the replies %v", replies)
		}
	})
}

func TestAFailingServerIsAvoidedAndTriedAgain(t *testing.T) {
	for name, fault := range map[string]error{"down": errDown, "loading": errLoading, "erring": errInternal} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, client := newFarm(t, "a", "b")
				time.AfterFunc(2500*time.Millisecond, func() { f.set("b", "", fault) })
				if replies, _ := ask(t, client, 4, 4, fresh("before")); replies["a"]+replies["b"] != 80 || replies["b"] > 4 {
					t.Errorf("while b failed: %v", replies)
				}
				f.set("b", "", nil)
				if replies, _ := ask(t, client, 4, 20, fresh("after")); replies["b"] < 100 {
					t.Errorf("when b was mended: %v", replies)
				}
			})
		})
	}
}

func TestContextsDoNotTakeTurnsInTheSlotsThatAreLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, client := newFarm(t, "a", "b")
		f.set("b", "", errDown)
		ask(t, client, 4, 3, fresh(""))
		left := map[string]int{}
		for _, key := range f.asked {
			if left[key]++; len(left) > 2 {
				t.Fatalf("more contexts than slots were under way: %q", f.asked)
			}
			if left[key] == 5 {
				delete(left, key)
			}
		}
	})
}

func TestAServerThatComesBackWithAnotherModelStaysOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, client := newFarm(t, "a", "b")
		f.set("b", "", errDown)
		time.AfterFunc(3*time.Second, func() { f.set("b", "2", nil) })
		if replies, _ := ask(t, client, 4, 20, fresh("")); replies["b"] > 0 {
			t.Errorf("got the replies %v", replies)
		}
		client.Close()
		want := []string{
			"b is left out of the pool for now: the server cannot be reached",
			"b is left out of the pool for now: the servers hold different models: it has m (w2, a context of 0), and the pool has m (w, a context of 0)",
		}
		if diff := cmp.Diff(want, f.notes); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAWrongPoolIsRefusedByName(t *testing.T) {
	for _, test := range []struct {
		hosts, weights string
		faults         [2]error
		kind           error
		want           string
	}{
		{"a b", "2", [2]error{}, backends.ErrNoModel, "a has m (w, a context of 0), and b has m (w2,"},
		{"a b", "", [2]error{nil, &backends.Error{Kind: backends.ErrAuth}}, backends.ErrAuth, "b: not authorised"},
		{"a b", "", [2]error{errDown, errDown}, backends.ErrUnreachable, "a: the server cannot be reached; b: the server"},
		{"a b a", "", [2]error{}, backends.ErrNoModel, "a is in the pool twice"},
		{"", "", [2]error{}, backends.ErrNoModel, "has no server"},
	} {
		synctest.Test(t, func(t *testing.T) {
			f, client := newFarm(t, strings.Fields(test.hosts)...)
			f.set("a", "", test.faults[0])
			f.set("b", test.weights, test.faults[1])
			if _, err := client.Model(t.Context()); !errors.Is(err, test.kind) || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v; want %q", err, test.want)
			}
		})
	}
}
