package cli

import (
	"time"

	"github.com/spanqa/spanqa/qa/train"
)

// trainFlags say what to train, how and where.
type trainFlags struct {
	Base   string `required:"" placeholder:"M" help:"The model to start from: hf:OWNER/NAME, or a folder."`
	Preset string `group:"Training" placeholder:"NAME" help:"A study's settings: ua-llm, german-quiz, german-instruct, swedish-text, lithuanian-7b, lithuanian-13b or lithuanian-instruct. The flags below override them."`

	Epochs           int      `group:"Training" placeholder:"N" help:"How often to go through the examples. The default for span is 3, and more for a small set."`
	BatchSize        int      `group:"Training" placeholder:"N" help:"Rows at once, in each process."`
	Accumulate       int      `group:"Training" placeholder:"N" help:"Batches to a step."`
	Rate             float64  `group:"Training" placeholder:"R" help:"The highest learning rate."`
	Schedule         string   `group:"Training" placeholder:"S" help:"How it falls: linear, cosine or constant."`
	Warmup           *float64 `group:"Training" placeholder:"N" help:"How long it rises: a share of the steps, or their number."`
	WeightDecay      *float64 `group:"Training" placeholder:"R" help:"AdamW's weight decay."`
	FreezeEmbeddings bool     `group:"Training" help:"Leave the word vectors as they are."`
	HoldOut          *float64 `group:"Training" placeholder:"P" help:"The share of contexts to keep out of training, and score after each epoch."`
	Patience         *int     `group:"Training" placeholder:"N" help:"Stop after N epochs without a better held-out score, and keep the best."`
	Checkpoints      *int     `group:"Training" placeholder:"N" help:"Keep N models from along the way."`

	Python    string        `group:"Python" env:"SPANQA_PYTHON" placeholder:"PATH" help:"An interpreter with torch, transformers, accelerate and peft. The default is one that uv sets up."`
	Processes int           `group:"Python" placeholder:"N" help:"Train in N processes, one for each GPU."`
	Torchrun  []string      `group:"Python" sep:"none" placeholder:"ARG" help:"An argument for torchrun, as in --torchrun=--nnodes=2."`
	SaveEvery time.Duration `group:"Python" placeholder:"TIME" help:"How much work a crash may cost. The default is 10m."`
}

func (f trainFlags) options(term *console) train.Options {
	return train.Options{
		Base: f.Base, Preset: f.Preset, Progress: term.notes,
		Python: f.Python, Processes: f.Processes, Torchrun: f.Torchrun, SaveEvery: f.SaveEvery,
		Settings: train.Settings{
			Epochs: f.Epochs, BatchSize: f.BatchSize, Accumulate: f.Accumulate, Rate: f.Rate, Schedule: f.Schedule,
			Warmup: f.Warmup, WeightDecay: f.WeightDecay, FreezeEmbeddings: f.FreezeEmbeddings,
			HoldOut: f.HoldOut, Patience: f.Patience, Checkpoints: f.Checkpoints,
		},
	}
}
