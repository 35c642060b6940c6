package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa/models"
	"github.com/spanqa/spanqa/qa/train"
)

// tuneFlags are those of training that only language models have.
type tuneFlags struct {
	Rank       int      `group:"Language models" name:"lora-rank" placeholder:"N" help:"The adapter's rank."`
	Alpha      float64  `group:"Language models" name:"lora-alpha" placeholder:"A" help:"Its scale. The default is the rank."`
	Dropout    *float64 `group:"Language models" name:"lora-dropout" placeholder:"P" help:"Its dropout."`
	Targets    []string `group:"Language models" name:"lora-targets" placeholder:"NAME" help:"The layers that it adapts, such as q_proj,v_proj. The default is every linear layer."`
	AllWeights bool     `group:"Language models" help:"Train every weight, in place of an adapter."`
	MaxTokens  int      `group:"Language models" placeholder:"N" help:"The length of the longest row."`
	PromptLoss bool     `group:"Language models" help:"Learn the prompt or the key phrases too, and not only what follows."`

	Lang            string `group:"Language models" placeholder:"L" help:"The examples' language. The default is each one's column \"lang\"."`
	InstructionLang string `group:"Language models" placeholder:"L" help:"The prompts' language, or \"native\" for the examples'. The default is English."`

	ChatTemplate string `group:"The task instruct" placeholder:"NAME" help:"Replace the model's chat template: chatml, alpaca:de, ..., or a Hugging Face model's folder."`
	System       string `group:"The task instruct" placeholder:"TEXT" help:"A system message."`
	Instruction  string `group:"The task instruct" placeholder:"TEXT" help:"An instruction, in place of the readers' own."`
	ReaderPrompt bool   `group:"The task instruct" help:"Ask free-text questions as eval's method text does, and not as they stand."`
	AlwaysAnswer bool   `group:"The task instruct" help:"Do not tell the model that a context may lack the answer."`
	StepByStep   bool   `group:"The task instruct" help:"Ask for reasoning, and learn the examples' solutions."`

	KeyPhrases   bool   `group:"The task text" help:"Put each document's column \"key_phrases\" before it."`
	KeyPhrasesBy string `group:"The task text" placeholder:"M" help:"The same, with a language model to write them where they are missing."`
	CutMiddle    bool   `group:"The task text" help:"Keep only the two ends of a long document. By default it is learnt whole, in several rows."`
}

func (f tuneFlags) apply(s *train.Settings) {
	s.LoRA = train.LoRA{Rank: f.Rank, Alpha: f.Alpha, Dropout: f.Dropout, Targets: f.Targets}
	s.AllWeights, s.MaxTokens, s.PromptLoss = f.AllWeights, f.MaxTokens, f.PromptLoss
	s.Style, s.ChatTemplate, s.ReaderPrompt = f.style(), f.ChatTemplate, f.ReaderPrompt
	s.KeyPhrases, s.CutMiddle = f.KeyPhrases || f.KeyPhrasesBy != "", f.CutMiddle
}

func (f tuneFlags) style() prompt.Style {
	return prompt.Style{
		Lang: f.Lang, InstructionLang: f.InstructionLang, System: f.System, Instruction: f.Instruction,
		AlwaysAnswer: f.AlwaysAnswer, StepByStep: f.StepByStep,
	}
}

// withKeyPhrases has --key-phrases-by's model add to the documents. It is open only while they
// are read, so that it leaves the GPU to the training. Its replies are kept in the job's folder.
func (f tuneFlags) withKeyPhrases(ctx context.Context, documents train.Examples, dir string) train.Examples {
	if f.KeyPhrasesBy == "" || documents == nil {
		return documents
	}
	return func(yield func(example.Example, error) bool) {
		client, err := models.OpenClient(f.KeyPhrasesBy, models.Options{Client: backends.Options{CacheDir: filepath.Join(dir, "key-phrases")}})
		if err != nil {
			yield(nil, err)
			return
		}
		defer client.Close()
		train.AddKeyPhrases(ctx, client, f.style(), documents)(yield)
	}
}

// servingHints says how to use the GGUF files of a job, if it has any.
func servingHints(report *train.Report, dir string) string {
	flags := func(files ...string) (line string) {
		for _, file := range files {
			line += " --model " + filepath.Join(dir, file)
		}
		if template := report.Settings.ChatTemplate; template != "" {
			line += " --chat-template " + template
		}
		return line
	}
	var hints strings.Builder
	if report.GGUF.Model != "" {
		fmt.Fprintf(&hints, "Ask it with%s\n", flags(report.GGUF.Model))
	}
	if len(report.GGUF.Curve) > 0 {
		fmt.Fprintf(&hints, "For the checkpoints' curve, give spanqa eval%s\n", flags(report.GGUF.Curve...))
	}
	if report.GGUF.Missing != "" {
		fmt.Fprintln(&hints, "It has no GGUF file:", report.GGUF.Missing)
	}
	return hints.String()
}
