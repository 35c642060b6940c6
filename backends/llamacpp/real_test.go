//go:build real

package llamacpp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/internal/llamatest"
	"github.com/spanqa/spanqa/internal/realtest"
)

var (
	record = flag.Bool("record", false, "write the tapes that the other tests replay")
)

func TestRealScenarios(t *testing.T) {
	adapter := filepath.Join(t.TempDir(), "noise.gguf")
	if output, err := exec.CommandContext(t.Context(), realtest.Env(t, "SPANQA_PYTHON"), "testdata/write_lora.py", adapter).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, setup := range setups {
		flags := slices.Clone(setup.flags)
		if i := slices.Index(flags, "ADAPTER"); i >= 0 {
			flags[i] = adapter
		}
		url := llamatest.Serve(t, flags...)
		for _, name := range slices.Sorted(maps.Keys(setup.scenarios)) {
			t.Run(name, func(t *testing.T) {
				live := &tape{live: http.DefaultTransport}
				if setup.scenarios[name](newSession(t, url, live)); *record {
					save(t, live, tapeFile(name))
				}
			})
		}
	}
}

var folderOfGGUF = regexp.MustCompile(`"/[^"]*/([^"/]+\.gguf")`)

func save(t *testing.T, tape *tape, file string) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, e := range tape.exchanges {
		e.Reply = folderOfGGUF.ReplaceAllString(e.Reply, `"$1`)
		if err := encoder.Encode(e); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(file, lines.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestRealLogLikelihoodsAreThoseOfTransformers(t *testing.T) {
	type text struct {
		Before string `json:"before"`
		Text   string `json:"text"`
	}
	texts := []text{
		{"", "The night train reaches Lviv at 9:40."},
		{"", "Потяг їде до Львова."},
		{"", "火车到达成都。"},
		{"", "ट्रेन आती है।"},
	}
	var want [][]float64
	realtest.Python(t, "testdata/logprobs.py", map[string]any{"model": llamatest.Model, "texts": texts}, &want)

	s := newSession(t, llamatest.Serve(t), &tape{live: http.DefaultTransport})
	for i, text := range texts {
		got := s.score(raw(text.Before), text.Text).Tokens
		if !slices.EqualFunc(got, want[i], func(t backends.Token, logprob float64) bool { return near(t.Logprob, logprob) }) {
			t.Errorf("%q: got %+v, want %v", text.Text, got, want[i])
		}
	}
}

func TestRealOwnServerConformsRestartsAndStops(t *testing.T) {
	program := filepath.Join(t.TempDir(), "server")
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho $$ > \"$0.pid\"\nexec llama-server \"$@\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	killServer := func() error {
		text, _ := os.ReadFile(program + ".pid")
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil {
			t.Fatal(err)
		}
		process, _ := os.FindProcess(pid) // it fails only on Windows
		return process.Kill()
	}
	driver := llamacpp.Open(llamatest.GGUF(t), llamacpp.Options{Program: program, Args: []string{"--threads", "1", "--ctx-size", "512"}})
	defer driver.Close()
	backendtest.ConformLive(t, driver)

	if err := killServer(); err != nil {
		t.Fatal(err)
	}
	if _, err := backends.New(driver, backends.Options{}).Generate(t.Context(), backends.Request{Raw: "Hi", MaxTokens: 1}); err != nil {
		t.Errorf("after a crash: %v", err)
	}

	if err := driver.Close(); err != nil || killServer() == nil {
		t.Errorf("Close gave %v, or left the server running", err)
	}
	if _, err := driver.Tokenize(t.Context(), "Hi"); !errors.Is(err, backends.ErrUnreachable) {
		t.Errorf("after Close: got %v, want ErrUnreachable", err)
	}
}

func TestRealCancellingFreesTheSlot(t *testing.T) {
	client := backends.New(llamacpp.New(llamatest.Serve(t, "--parallel", "1", "--ctx-size", "8192"), llamacpp.Options{}), backends.Options{})
	if _, err := client.Model(t.Context()); err != nil {
		t.Fatal(err)
	}
	// Left running, this would hold the only slot for minutes.
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := client.Generate(ctx, backends.Request{Raw: "Hello", Grammar: "root ::= [a-z ] root"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v, want the context's error", err)
	}
	ctx, cancel = context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	if _, err := client.Generate(ctx, backends.Request{Raw: "Hello", MaxTokens: 1}); err != nil {
		t.Errorf("the next request got %v", err)
	}
}

func TestRealPromptsThatOverfillTheContextTogetherAllSucceed(t *testing.T) {
	driver := llamacpp.New(llamatest.Serve(t, "--ctx-size", "256"), llamacpp.Options{})
	client := backends.New(driver, backends.Options{Attempts: 2, Backoff: 1})
	var callers sync.WaitGroup
	for i := range 3 {
		callers.Go(func() {
			req := backends.Request{Raw: strings.Repeat(fmt.Sprint(i), 130), MaxTokens: 3, Temperature: new(0.0)}
			if _, err := client.Generate(t.Context(), req); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
}

func TestRealKeyIsChecked(t *testing.T) {
	url := llamatest.Serve(t, "--api-key", "right")
	for key, want := range map[string]error{"right": nil, "wrong": backends.ErrAuth} {
		if _, err := llamacpp.New(url+"/v1/", llamacpp.Options{Key: key}).Describe(t.Context()); !errors.Is(err, want) {
			t.Errorf("with the %s key: got %v, want %v", key, err, want)
		}
	}
}
