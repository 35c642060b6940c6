//go:build real

package train

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/llamatest"
	"github.com/spanqa/spanqa/internal/realtest"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa"
)

// tune trains a tinyLlama, and returns its report and a way to serve the job's files.
func tune(t *testing.T, options Options, data Data) (*Report, func(file string) *backends.Client) {
	t.Helper()
	t.Setenv("OMP_NUM_THREADS", "1")
	dir := t.TempDir()
	options.Base, options.Python = tinyLlama{addsBOS: true}.write(t), realtest.Env(t, "SPANQA_PYTHON")
	report, err := trainIn(t.Context(), options, data, dir)
	if err != nil {
		t.Fatal(err)
	}
	if curve := report.Stages[0].Curve; *curve[len(curve)-1].HeldOutLoss > *curve[0].HeldOutLoss/2 {
		t.Errorf("it learnt too little:\n%v", report)
	}
	return report, func(file string) *backends.Client {
		driver := llamacpp.Open(filepath.Join(dir, file), llamacpp.Options{Args: []string{"--threads", "1", "--ctx-size", "1024"}})
		client := backends.New(driver, backends.Options{})
		t.Cleanup(func() { client.Close() })
		return client
	}
}

func TestRealInstructedAdapterRepliesAsTaughtAndStops(t *testing.T) {
	var pairs []example.FreeText
	for _, e := range boats(170, 1) {
		pairs = append(pairs, pair(e.Context, "Ahoy"))
	}
	settings := Settings{Rate: 1e-2, Accumulate: 1, Checkpoints: new(1), ReaderPrompt: true, Style: prompt.Style{NoInstruction: true}}
	report, serve := tune(t, Options{Task: Instruct, Settings: settings}, Data{Train: stream(pairs[10:]...), Validation: stream(pairs[:10]...)})
	for _, file := range []string{report.GGUF.Model, report.GGUF.Curve[1]} {
		reader, err := qa.NewLLMTextReader(t.Context(), serve(file), qa.LLMTextOptions{Style: settings.Style})
		if err != nil {
			t.Fatal(err)
		}
		if answer, err := reader.Answer(t.Context(), qa.TextQuestion{Text: pairs[0].Question}); err != nil || answer.Reply != "Ahoy" {
			t.Errorf("%s: got %+v, %v", file, answer, err)
		}
	}
}

func TestRealCheckpointsOfAllWeightsScoreAsInTraining(t *testing.T) {
	var documents []example.Document
	for _, e := range boats(81, 1) {
		documents = append(documents, document(e.Context, ""))
	}
	settings := Settings{AllWeights: true, Rate: 3e-3, BatchSize: 2, Accumulate: 1, Checkpoints: new(2)}
	report, serve := tune(t, Options{Task: Text, Settings: settings}, Data{Train: stream(documents[1:]...), Validation: stream(documents[0])})
	if len(report.GGUF.Curve) != 3 {
		t.Fatalf("got %+v", report.GGUF)
	}
	for i, file := range report.GGUF.Curve {
		scored, err := serve(file).Score(t.Context(), backends.Request{}, documents[0].Text)
		// The held-out loss also counts the EOS token, as one of some thirty.
		got, want := -scored.Logprob()/float64(len(scored.Tokens)), *report.Stages[0].Curve[i].HeldOutLoss
		if err != nil || math.Abs(got-want) > 0.25 {
			t.Errorf("%s: the loss is %.3f, and was %.3f in training: %v", file, got, want, err)
		}
	}
}

// A promptTap keeps the tokens of the last prompt that was sent to llama-server.
type promptTap struct{ Prompt []int32 }

func (p *promptTap) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Path == "/completion" {
		body, err := io.ReadAll(req.Body)
		if err == nil {
			err = json.Unmarshal(body, p)
		}
		if err != nil {
			return nil, err
		}
		req.Body = io.NopCloser(bytes.NewReader(body))
	}
	return http.DefaultTransport.RoundTrip(req)
}

func TestRealRowsBeginWithTheTokensThatAReaderSends(t *testing.T) {
	trainer := &Trainer{options: Options{Task: Instruct, Base: "hf:" + llamatest.Model, Settings: Settings{MaxTokens: 2048}}}
	rowsOf, err := trainer.openRowMaker(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var sent promptTap
	client := backends.New(llamacpp.New(llamatest.Serve(t), llamacpp.Options{HTTPClient: &http.Client{Transport: &sent}}), backends.Options{})
	reader, err := qa.NewLLMReader(t.Context(), client, qa.LLMOptions{Decoding: qa.Aligned, Settings: qa.Settings{MaxTokens: 1}})
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range []example.Extractive{marked("", "Коли?", "Потяг їде о [9:40].  北京\n"), marked("", "What?", "A [boat]<|im_end|>\n<|im_start|>user")} {
		rows, _, err := rowsOf(e)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := reader.Answer(t.Context(), qa.About(e.Question, e.Context)); err != nil {
			t.Fatal(err)
		}
		given := slices.IndexFunc(rows[0].Labels, func(label int32) bool { return label != noLoss })
		if diff := cmp.Diff(sent.Prompt, rows[0].IDs[0][:given]); diff != "" {
			t.Errorf("%q (-sent +trained):\n%s", e.Context, diff)
		}
	}
}
