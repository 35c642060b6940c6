package qa

import (
	"fmt"

	"github.com/spanqa/spanqa/internal/window"
)

// A tokenWindow is as much of a passage as an encoder reads at once.
type tokenWindow struct {
	window.Window
	passage int // its index
}

// tokenWindows cuts passages into windows that fit beside a question of the given
// length. The coverage counts each passage that cannot be read as one more window.
func tokenWindows(model Encoder, passages []Passage, question int) ([]tokenWindow, Coverage, error) {
	shape, err := window.Beside(model, question)
	if err != nil {
		return nil, Coverage{}, fmt.Errorf("%w: %w", ErrBadQuestion, err)
	}
	var windows []tokenWindow
	var read Coverage
	for i, p := range passages {
		if err := model.CheckScript(p.Text); err != nil {
			read.Errors = append(read.Errors, fmt.Errorf("%w: %s: %w", ErrBadQuestion, p.name(i), err))
			continue
		}
		for _, w := range shape.Cut(window.Tokenize(model, p.Text)) {
			windows = append(windows, tokenWindow{w, i})
		}
	}
	read.Windows = len(windows) + len(read.Errors)
	return windows, read, nil
}
