package train

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
)

// A Task is what a model is taught.
type Task string

// The tasks. The first two are for encoders, the others for language models.
const (
	Span     Task = "span"     // to find an answer in a text, or that there is none
	Choice   Task = "choice"   // to pick the right option
	Instruct Task = "instruct" // to reply to an instruction or a question
	Text     Task = "text"     // to continue documents
)

// TaskFor returns the task that a kind of example is usually for.
func TaskFor(kind example.Kind) Task {
	return map[example.Kind]Task{
		example.KindExtractive: Span, example.KindChoice: Choice, example.KindFreeText: Instruct, example.KindDocument: Text,
	}[kind]
}

func (t Task) forEncoder() bool { return t == Span || t == Choice }

// Settings decide how a model learns. What is zero or nil comes from the preset.
type Settings struct {
	// Epochs, for [Span], is by default 3, or for a small set as many as go through 5,000 rows, up to 20.
	Epochs     int     `json:"epochs,omitempty"`
	BatchSize  int     `json:"batch"`      // rows at once, in each process
	Accumulate int     `json:"accumulate"` // batches to a step
	Rate       float64 `json:"rate"`       // AdamW's highest learning rate
	Schedule   string  `json:"schedule"`   // how the rate falls: linear, cosine or constant
	// Warmup is how long the rate rises: a share of the steps if it is below 1, or else their number.
	Warmup      *float64 `json:"warmup,omitempty"`
	WeightDecay *float64 `json:"weight_decay,omitempty"`
	Seed        int64    `json:"seed"`

	// HoldOut is the share of contexts that are kept out of training and scored after
	// each epoch, unless [Data] brings examples for that.
	HoldOut *float64 `json:"hold_out,omitempty"`
	// Patience stops the job after so many epochs without a better held-out score,
	// and keeps the best epoch's weights. Zero trains to the end.
	Patience *int `json:"patience,omitempty"`
	// Checkpoints is how many models to keep from along the way, evenly spaced.
	Checkpoints *int `json:"checkpoints,omitempty"`

	// FreezeEmbeddings leaves the word vectors as they are. That is faster, and keeps a
	// multilingual model's other languages in line with the one that it is trained on.
	FreezeEmbeddings bool `json:"freeze_embeddings,omitempty"`

	// The rest are for language models.
	LoRA       LoRA `json:"lora,omitzero"`
	AllWeights bool `json:"all_weights,omitempty"` // train every weight, in place of an adapter
	MaxTokens  int  `json:"max_tokens,omitempty"`  // the length of the longest row
	// PromptLoss has the model learn the prompt or the key phrases too, and not only what follows.
	PromptLoss *bool `json:"prompt_loss,omitempty"`
	// Style words the prompts, as it does for a reader. Ask the trained model in the same.
	Style prompt.Style `json:"style,omitzero"`

	// ChatTemplate, for [Instruct], replaces the model's own: a built-in format such as
	// "alpaca:de", or a model's folder. The trained model must then be given it too.
	ChatTemplate string `json:"chat_template,omitempty"`
	// ReaderPrompt asks free-text questions as qa.LLMTextReader does. By default
	// they are instructions, and are sent as they stand.
	ReaderPrompt bool `json:"reader_prompt,omitempty"`

	// KeyPhrases, for [Text], puts each document's column "key_phrases" before it. Package annotate writes them.
	KeyPhrases bool `json:"key_phrases,omitempty"`
	// CutMiddle makes a long document one row of its two ends. By default it is learnt whole, in several.
	CutMiddle *bool `json:"cut_middle,omitempty"`
}

// LoRA is the shape of a low-rank adapter.
type LoRA struct {
	Rank    int      `json:"rank"`
	Alpha   float64  `json:"alpha"`
	Dropout *float64 `json:"dropout"`
	Targets []string `json:"targets"` // such as "q_proj"; none means every linear layer
}

// A preset is a task's usual settings, or those of a study.
type preset struct {
	task Task
	Settings
}

// A task's own name stands for its default preset.
var presets = map[string]preset{
	"span":   {Span, Settings{BatchSize: 12, Rate: 5e-5, Warmup: new(0.1)}},
	"choice": {Choice, Settings{Epochs: 10, BatchSize: 8, Rate: 3e-5, Warmup: new(0.05), HoldOut: new(0.1), Patience: new(2)}},
	"instruct": {Instruct, Settings{
		Epochs: 1, BatchSize: 4, Accumulate: 2, Rate: 2e-4, Schedule: "cosine", Warmup: new(0.05), MaxTokens: 2048,
		LoRA: LoRA{Rank: 16, Alpha: 16, Dropout: new(0.05)},
	}},
	"text": {Text, Settings{
		Epochs: 1, BatchSize: 1, Accumulate: 4, Rate: 2e-4, Schedule: "cosine", Warmup: new(0.05), MaxTokens: 2048,
		LoRA: LoRA{Rank: 16, Alpha: 16, Dropout: new(0.05)},
	}},

	"ua-llm": {Span, Settings{Epochs: 3, BatchSize: 12, Rate: 3e-5}},
	"german-quiz": {Choice, Settings{ // the study gives only the split and the early stop
		Epochs: 10, BatchSize: 8, Rate: 3e-5, Warmup: new(0.05), HoldOut: new(0.1), Patience: new(2),
	}},
	"german-instruct": {Instruct, Settings{
		Epochs: 1, BatchSize: 4, Accumulate: 16, Rate: 4e-4, Schedule: "cosine", Warmup: new(100.0), MaxTokens: 2048, PromptLoss: new(true),
		LoRA: LoRA{Rank: 16, Alpha: 16, Dropout: new(0.05), Targets: []string{"gate_proj", "up_proj", "down_proj"}},
	}},
	"swedish-text": {Text, Settings{
		Epochs: 8, BatchSize: 1, Rate: 2e-4, Warmup: new(100.0), Checkpoints: new(8), MaxTokens: 4096, CutMiddle: new(true), PromptLoss: new(true),
		LoRA: LoRA{Rank: 16, Alpha: 16, Dropout: new(0.1), Targets: []string{"q_proj", "k_proj", "v_proj", "o_proj"}},
	}},
	"lithuanian-7b": {Text, Settings{
		Epochs: 1, BatchSize: 8, Accumulate: 2, Rate: 2e-4, Warmup: new(0.05), WeightDecay: new(0.07), MaxTokens: 2048, AllWeights: true,
	}},
	"lithuanian-13b": {Text, Settings{
		Epochs: 1, BatchSize: 4, Accumulate: 4, Rate: 4e-5, Warmup: new(0.05), WeightDecay: new(0.05), MaxTokens: 2048, AllWeights: true,
	}},
	"lithuanian-instruct": {Instruct, Settings{
		Epochs: 1, BatchSize: 8, Accumulate: 2, Rate: 1e-5, Warmup: new(0.05), WeightDecay: new(0.07), MaxTokens: 2048, AllWeights: true,
	}},
}

// choose returns the task and the whole settings that options stand for.
func (o Options) choose() (Task, Settings, error) {
	name := cmp.Or(o.Preset, string(o.Task), string(Span))
	p, ok := presets[name]
	switch {
	case o.Task != "" && presets[string(o.Task)].task != o.Task:
		return "", Settings{}, fmt.Errorf("the task is %q, not span, choice, instruct or text", o.Task)
	case !ok:
		return "", Settings{}, fmt.Errorf("the preset is %q, not one of %s", name, strings.Join(slices.Sorted(maps.Keys(presets)), ", "))
	case o.Task != "" && o.Task != p.task:
		return "", Settings{}, fmt.Errorf("the preset %s is for the task %s, not %s", name, p.task, o.Task)
	}
	s := o.Settings.over(p.Settings)
	return p.task, s, s.check(p.task)
}

// over fills the gaps in s from a preset.
func (s Settings) over(p Settings) Settings {
	s.Epochs, s.BatchSize, s.Accumulate = cmp.Or(s.Epochs, p.Epochs), cmp.Or(s.BatchSize, p.BatchSize), cmp.Or(s.Accumulate, p.Accumulate, 1)
	s.Schedule, s.MaxTokens = cmp.Or(s.Schedule, p.Schedule, "linear"), cmp.Or(s.MaxTokens, p.MaxTokens)
	s.Warmup, s.WeightDecay = fill(s.Warmup, p.Warmup), fill(s.WeightDecay, p.WeightDecay)
	s.Patience, s.Checkpoints = fill(s.Patience, p.Patience), fill(s.Checkpoints, p.Checkpoints)
	s.PromptLoss, s.CutMiddle = fillSwitch(s.PromptLoss, p.PromptLoss), fillSwitch(s.CutMiddle, p.CutMiddle)
	if p.HoldOut == nil && *s.Patience > 0 {
		p.HoldOut = new(0.1)
	}
	s.HoldOut = fill(s.HoldOut, p.HoldOut)

	if s.AllWeights && !p.AllWeights {
		p.Rate /= 10 // an adapter's rate would wreck the weights
	}
	s.Rate, s.AllWeights = cmp.Or(s.Rate, p.Rate), s.AllWeights || p.AllWeights && s.LoRA.Rank == 0
	if l := &s.LoRA; !s.AllWeights && l.Rank+p.LoRA.Rank != 0 {
		l.Rank = cmp.Or(l.Rank, p.LoRA.Rank)
		l.Alpha, l.Dropout = cmp.Or(l.Alpha, float64(l.Rank)), fill(l.Dropout, p.LoRA.Dropout)
		if len(l.Targets) == 0 {
			l.Targets = p.LoRA.Targets
		}
	}
	return s
}

// epochsOver returns how often to go through so many rows. An encoder needs some
// 400 steps to learn spans at all, and with fewer its score is mostly its seed's.
func (s Settings) epochsOver(rows int) int {
	const usual, most, fewestRows = 3, 20, 5000
	return cmp.Or(s.Epochs, min(max(usual, (fewestRows+rows-1)/rows), most))
}

// fill returns a copy of the first value that is set, or zero.
func fill[T any](own, preset *T) *T { return new(*cmp.Or(own, preset, new(T))) }

// fillSwitch is fill, but leaves a switch unset if both do.
func fillSwitch(own, preset *bool) *bool {
	if own == nil && preset == nil {
		return nil
	}
	return fill(own, preset)
}

func on(value *bool) bool { return value != nil && *value }

func (s Settings) check(task Task) error {
	below := func(value, limit float64) bool { return 0 <= value && value < limit }
	adapter := s.LoRA.Rank != 0 || s.LoRA.Alpha != 0 || s.LoRA.Dropout != nil || len(s.LoRA.Targets) > 0
	switch {
	case min(s.Epochs, s.BatchSize, s.Accumulate, s.MaxTokens, s.LoRA.Rank, *s.Patience, *s.Checkpoints) < 0:
		return errors.New("epochs, batches, tokens, rank, patience and checkpoints cannot be negative")
	case !below(s.Rate, math.MaxFloat32) || !below(*s.Warmup, math.MaxInt32) || !below(*s.WeightDecay, math.MaxFloat32) || !below(s.LoRA.Alpha, math.MaxFloat32):
		return errors.New("the rate, the warm-up, the weight decay and alpha must be numbers from 0 up")
	case !below(*s.HoldOut, 1) || !below(*fill(s.LoRA.Dropout, nil), 1):
		return errors.New("the share to hold out and the dropout must be from 0 to below 1")
	case !slices.Contains([]string{"linear", "cosine", "constant"}, s.Schedule):
		return fmt.Errorf("the schedule is %q, not linear, cosine or constant", s.Schedule)
	case task.forEncoder() && (adapter || s.AllWeights || s.MaxTokens > 0):
		return fmt.Errorf("the task %s trains all of an encoder, in the windows that it will read: LoRA, all weights and max tokens are for language models", task)
	case task.forEncoder() && (on(s.PromptLoss) || s.Style != prompt.Style{}):
		return fmt.Errorf("the task %s trains an encoder, which has no prompt", task)
	case task != Instruct && (s.ChatTemplate != "" || s.ReaderPrompt):
		return fmt.Errorf("a chat template and the reader's prompt are for the task %s, not %s", Instruct, task)
	case task != Text && (s.KeyPhrases || on(s.CutMiddle)):
		return fmt.Errorf("key phrases and cutting the middle are for the task %s, not %s", Text, task)
	case s.AllWeights && adapter:
		return errors.New("choose LoRA or all weights, not both")
	}
	return nil
}
