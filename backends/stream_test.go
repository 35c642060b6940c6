package backends_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/backendtest"
)

func TestVisibleText(t *testing.T) {
	for text, want := range map[string]backends.Reply{
		"Kyiv\nQ: Where?":                {Text: "Kyiv", Finish: backends.Finished},
		" <think>a\nQ: b</think>\n Kyiv": {Text: "Kyiv", Reasoning: "a\nQ: b", Finish: backends.Finished},
		"<think>and so":                  {Reasoning: "and so", Finish: backends.Truncated},
		"the tag <think> is text":        {Text: "the tag <think> is text", Finish: backends.Finished},
		"<thin":                          {Text: "<thin", Finish: backends.Finished},
	} {
		req := ask("Where?")
		req.Stop, req.Thinking = []string{"\nQ:"}, backends.LowThinking
		want.Usage.Calls = 1
		if diff := cmp.Diff(want, generate(t, backendtest.Replies(text).Client(), req)); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestStopStringCompletesACutOffReply(t *testing.T) {
	tokens := []backends.Token{{Text: "Ky", Logprob: -1}, {Text: "iv\n", Logprob: -2}, {Text: "And", Logprob: -4}}
	req := ask("Where?")
	req.Stop = []string{"\n"}
	reply := generate(t, backendtest.Script(backendtest.Step{Reply: backends.Reply{Text: "Kyiv\nAnd", Finish: backends.Truncated, Tokens: tokens}}).Client(), req)
	if reply.Text != "Kyiv" || reply.Finish != backends.Finished || reply.Logprob() != -3 {
		t.Errorf("got %+v", reply)
	}
}

// inPieces streams its reply in pieces of a size.
type inPieces struct {
	*backendtest.Driver
	size int
}

func (d inPieces) Stream(ctx context.Context, req backends.Request, emit func(string)) (backends.Reply, error) {
	reply, err := d.Generate(ctx, req)
	for runes := []rune(reply.Text); len(runes) > 0; {
		n := min(d.size, len(runes))
		emit(string(runes[:n]))
		runes = runes[n:]
	}
	return reply, err
}

func FuzzStreamGivesTheWholeReplysText(f *testing.F) {
	f.Add("xabcd", "abc", "b", uint8(0))
	f.Add("xabcd", "bc", "abc", uint8(1))
	f.Add(" <th", "h", " ", uint8(0))
	f.Add(" <think>стоп</think>\n Київ стоп", "стоп", "\n\n", uint8(2))
	f.Fuzz(func(t *testing.T, text, stop1, stop2 string, size uint8) {
		text = strings.ToValidUTF8(text, "")
		req := ask("Where?")
		req.Stop, req.Thinking = []string{stop1, stop2}, backends.LowThinking
		want, err := backendtest.Replies(text).Client().Generate(t.Context(), req)
		if err != nil {
			return // a stop string is empty or not text
		}
		var got string
		for chunk, err := range backends.New(inPieces{backendtest.Replies(text), int(size%8) + 1}, backends.Options{}).Stream(t.Context(), req) {
			if got += chunk.Text; err != nil {
				t.Fatal(err)
			}
		}
		if got != want.Text || strings.Contains(got, stop1) || strings.Contains(got, stop2) {
			t.Errorf("streamed %q; whole, it is %q", got, want.Text)
		}
	})
}

func TestStreamIsRetriedOnlyBeforeItsFirstText(t *testing.T) {
	driver := backendtest.Script(
		backendtest.Step{Err: backends.ErrUnavailable},
		backendtest.Step{Reply: backends.Reply{Text: "It is"}, Err: backends.ErrUnavailable},
		backendtest.Step{Reply: backends.Reply{Text: "It is Kyiv"}},
	)
	var (
		text string
		last error
	)
	for chunk, err := range driver.Client().Stream(t.Context(), ask("Where?")) {
		text, last = text+chunk.Text, err
	}
	if text != "It is" || !errors.Is(last, backends.ErrUnavailable) {
		t.Errorf("got %q, then %v", text, last)
	}
}

func TestLeavingAStreamCancelsIt(t *testing.T) {
	var request context.Context
	driver := &backendtest.Driver{OnGenerate: func(ctx context.Context, _ backends.Request) (backends.Reply, error) {
		request = ctx
		return backends.Reply{Text: "It is Kyiv"}, nil
	}}
	for _, err := range driver.Client().Stream(t.Context(), ask("Where?")) {
		if err != nil || request.Err() != nil {
			t.Error("the request ended before the loop")
		}
		break
	}
	if request.Err() == nil {
		t.Error("the request goes on")
	}
}
