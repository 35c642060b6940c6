package encoder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"sync"

	"github.com/spanqa/spanqa/backends/tokenizer"
	"github.com/spanqa/spanqa/internal/kernel"
	"github.com/spanqa/spanqa/internal/team"
)

// A Model is an encoder with its tokenizer. It is safe for concurrent use.
type Model struct {
	*Base
	commit  string
	task    Task
	weights *checkpoint
	peaks   peaks // nil once the model is open
	prune   bool
	formats precisions

	turns  chan struct{} // holds a token for each pass under way, which bounds their memory
	passes shelf[pass]

	open    sync.RWMutex // passes hold it for reading
	network *network     // nil once closed
}

// Revision identifies the weights: a commit on the Hub, or the size and time of a local file.
func (m *Model) Revision() string {
	if m.commit != "" {
		return m.commit
	}
	return fmt.Sprintf("%d bytes of %s", m.weights.opened.Size(), m.weights.opened.ModTime().UTC().Format("2006-01-02T15:04:05.999999999Z"))
}

// Task returns what the model was trained for.
func (m *Model) Task() Task { return m.task }

// Precision returns the precision that the model runs in.
func (m *Model) Precision() Precision { return Precision(m.formats.layers.Precision) }

// SpanLogits scores each token as the start and as the end of the answer.
// Index 0 stands for "no answer", and index i+1 for token i of the passage.
func (m *Model) SpanLogits(ctx context.Context, question, passage []int32) (start, end []float32, err error) {
	input := m.Pair(question, passage)
	picked := []stretch{{input.Second, len(passage)}}
	logits, err := m.run(ctx, Span, input, func(p *pass) []stretch {
		if m.prune {
			picked = m.network.head.promising(p, picked[0])
		}
		return picked
	})
	if err != nil {
		return nil, nil, err
	}
	return spread(logits[0], picked, input.Second, len(passage)), spread(logits[1], picked, input.Second, len(passage)), nil
}

// ChoiceLogit scores an option, given as the second text. Only the differences
// between the options of one question mean anything.
func (m *Model) ChoiceLogit(ctx context.Context, first, second []int32) (float32, error) {
	logits, err := m.run(ctx, Choice, m.Pair(first, second), func(*pass) []stretch { return nil })
	if err != nil {
		return 0, err
	}
	return logits[0][0], nil
}

// run is [network.forward], with the output as a slice for each column.
func (m *Model) run(ctx context.Context, task Task, input tokenizer.Input, pick func(*pass) []stretch) ([][]float32, error) {
	switch {
	case task != m.task:
		return nil, fmt.Errorf("%s is a %s model, and this needs a %s model: %w", m.name, m.task, task, errors.ErrUnsupported)
	case len(input.IDs) > m.config.maxTokens():
		return nil, fmt.Errorf("%s reads %d tokens at once, and was given %d", m.name, m.config.maxTokens(), len(input.IDs))
	}
	select {
	case m.turns <- struct{}{}:
		defer func() { <-m.turns }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	m.open.RLock()
	defer m.open.RUnlock()
	if m.network == nil {
		return nil, fmt.Errorf("%s is closed", m.name)
	}

	p := m.passes.take()
	defer m.passes.put(p)
	p.cpu, p.team, p.peaks = m.formats.exact.CPU, team.Start(), m.peaks
	defer p.team.Stop()
	output, err := m.network.forward(ctx, p, input, pick)
	if err = cmp.Or(m.weights.checkUnchanged(), err); err != nil {
		return nil, fmt.Errorf("%s: %w", m.name, err)
	}
	return m.columns(output)
}

// columns copies the head's output out of the pass's memory.
func (m *Model) columns(output kernel.Matrix) ([][]float32, error) {
	columns := make([][]float32, output.Cols)
	for j := range columns {
		columns[j] = make([]float32, output.Rows)
		for i := range output.Rows {
			logit := output.Row(i)[j]
			if !(math.Abs(float64(logit)) <= math.MaxFloat32) {
				return nil, fmt.Errorf("%s gave a logit of %v: its weights are damaged", m.name, logit)
			}
			columns[j][i] = logit
		}
	}
	return columns, nil
}

// Close waits for the calls under way, and frees the weights. Later calls fail.
func (m *Model) Close() error {
	m.open.Lock()
	defer m.open.Unlock()
	if m.network != nil {
		m.network.arena.Free()
	}
	m.network, m.passes.idle = nil, nil
	if err := m.weights.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}
