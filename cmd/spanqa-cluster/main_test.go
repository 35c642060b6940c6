package main

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/spanqa/spanqa/cmd/internal/cli"
)

type outcome struct {
	code           int
	stdout, stderr string
}

func carryOut(ctx context.Context, p cli.Program, args ...string) outcome {
	var stdout, stderr strings.Builder
	code := p.Run(ctx, args, strings.NewReader(""), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

// freeAddress returns one that has just been listened on, and no longer is.
func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func TestSubmitRefusesByName(t *testing.T) {
	gone := freeAddress(t)
	for _, test := range []struct {
		args string
		code int
		want string
	}{
		{"dev.json --model=openai:mock", 1, "cannot reach Temporal at " + gone},
		{"- --model=openai:mock", 2, "can be read only once"},
		{"dev.json --model=openai:mock --batch", 2, "--batch needs no workers"},
		{"dev.json --model=openai:mock --worker-timeout=0s", 2, "at least 1s"},
		{"dev.json --model=llamacpp:me:hunter2@" + gone, 2, "has a password"},
		{"dev.json --model=vllm:m@" + gone + "?key=hunter2", 2, "has a password"},
	} {
		args := append([]string{"submit", "eval", "--temporal", gone, "--store", t.TempDir(), "--out", t.TempDir()}, strings.Fields(test.args)...)
		if got := carryOut(t.Context(), program(), args...); got.code != test.code || !strings.Contains(got.stderr, test.want) || strings.Contains(got.stderr, "hunter2") {
			t.Errorf("%s: got %+v; want %d and %q", test.args, got, test.code, test.want)
		}
	}
}

func TestTheManualsCommandsParse(t *testing.T) {
	t.Setenv("SPANQA_STORE", "somewhere")
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "scaling.md"))
	lines := regexp.MustCompile(`(?m)^spanqa-cluster ([^#\n]*)`).FindAllStringSubmatch(string(page), -1)
	if len(lines) == 0 {
		t.Fatalf("no command was found: %v", err)
	}
	for _, line := range lines {
		if _, err := kong.Must(new(commands)).Parse(strings.Fields(line[1])); err != nil {
			t.Errorf("%s: %v", line[0], err)
		}
	}
}
