//go:build real

package distill_test

import (
	"testing"

	"github.com/spanqa/spanqa/annotate/distill"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/encodertest"
	"github.com/spanqa/spanqa/internal/realtest"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/train"
)

func TestRealTinyStudentLearnsFromItsTeacher(t *testing.T) {
	t.Setenv("OMP_NUM_THREADS", "1")
	base := encodertest.Keywords(colours...) // without its tensors, which transformers then draws at random
	base.Config["vocab_size"], base.Config["architectures"] = 4+len(colours), []string{"BertForMaskedLM"}
	base.Tensors = map[string]encodertest.Tensor{"bert.embeddings.LayerNorm.bias": encodertest.Zeros(32)}
	dir, o := t.TempDir(), options(t)
	o.Train = train.Options{Base: base.Write(t), Python: realtest.Env(t, "SPANQA_PYTHON"), Settings: train.Settings{Epochs: 3, Rate: 5e-3}}
	// They share a title, since a student that knows only colours cannot tell another document's question.
	var documents []example.Document
	for e, err := range boats(200) {
		document := must(e, err).(example.Document)
		document.Meta = map[string]string{"title": "Boats"}
		documents = append(documents, document)
	}
	report := must(distill.Run(t.Context(), teacher().Client(), datasets.All(documents), dir, o))

	reader := must(distill.Open(t.Context(), dir))
	defer reader.Close()
	answer := must(reader.Answer(t.Context(), qa.About("What colour is boat 7?", "Boat 7 is very blue, and boat 7 lies at quay 7.")))
	if answer.Text != "blue" || answer.Confidence.Kind != qa.CalibratedConfidence {
		t.Errorf("got %+v after %v", answer, report)
	}
}
