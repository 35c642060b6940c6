package encoder

import (
	"cmp"
	"fmt"

	"github.com/spanqa/spanqa/backends/tokenizer"
	"github.com/spanqa/spanqa/internal/kernel"
	"github.com/spanqa/spanqa/internal/safetensors"
)

// embeddings turn tokens into the first layer's input.
type embeddings struct {
	// The table of words is most of a multilingual model, and few of its rows are
	// ever used. It stays in the file, and so in the system's page cache.
	words safetensors.Tensor

	positions kernel.Matrix // from the first token's on; a row of zeros, repeated, for DeBERTa
	types     kernel.Matrix // no rows if the model has none
	norm      norm
	widen     *linear // nil unless the embeddings are narrower than the layers, as small ELECTRA's are
}

func (e *embeddings) vocabulary() int { return e.words.Shape[0] }

// forward fills p.x.
func (e *embeddings) forward(p *pass, input tokenizer.Input) error {
	for _, id := range input.IDs {
		if id < 0 || int(id) >= e.vocabulary() {
			return fmt.Errorf("token %d is not among the model's %d", id, e.vocabulary())
		}
	}
	x, width := &p.x, e.words.Shape[1]
	if e.widen != nil {
		x = &p.wide
	}
	x.Resize(len(input.IDs), width)
	failures := make([]error, x.Rows)
	p.eachRow(x.Rows, func(i int) {
		failures[i] = e.words.ReadRows(width, int(input.IDs[i]), 1, x.Part(i, 1).Row)
		if e.types.Rows > 0 {
			p.cpu.Add(x.Row(i), e.types.Row(min(int(input.TypeIDs[i]), e.types.Rows-1)))
		}
		p.cpu.AddNorm(x.Row(i), e.positions.Row(i), e.norm.gain, e.norm.bias, e.norm.epsilon)
	})
	if e.widen != nil {
		e.widen.forward(p, &p.x, *x, nil)
	}
	return cmp.Or(failures...)
}

func (l *loader) embeddings() (e embeddings) {
	const widener = "embeddings_project"
	width := l.Width
	if l.has(widener + ".weight") {
		width = anySize
	}
	var ok bool
	if e.words, ok = l.find("embeddings.word_embeddings.weight", anySize, width); !ok {
		return e
	}
	if width == anySize {
		width = e.words.Shape[1]
		e.widen = l.linear(l.exact, []int{l.Width, width}, widener)
	}
	if l.relative {
		e.positions = kernel.Repeat(make([]float32, width))
	} else if table := l.matrix("embeddings.position_embeddings.weight", l.Positions, width); l.ok(nil) {
		e.positions = table.Part(l.firstPosition(), l.maxTokens())
	}
	if types := "embeddings.token_type_embeddings.weight"; l.has(types) {
		e.types = l.matrix(types, anySize, width)
	}
	e.norm = l.norm("embeddings.LayerNorm", width)
	return e
}
