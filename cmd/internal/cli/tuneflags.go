package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spanqa/spanqa/prompt"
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
	PromptLoss *bool    `group:"Language models" negatable:"" help:"Learn the prompt or the key phrases too, and not only what follows. Some presets do."`

	Lang            string `group:"Language models" placeholder:"L" help:"The examples' language. The default is each one's column \"lang\"."`
	InstructionLang string `group:"Language models" placeholder:"L" help:"The prompts' language, or \"native\" for the examples'. The default is English."`

	ChatTemplate string `group:"The task instruct" placeholder:"NAME" help:"Replace the model's chat template: chatml, alpaca:de, ..., or a Hugging Face model's folder."`
	System       string `group:"The task instruct" placeholder:"TEXT" help:"A system message."`
	Instruction  string `group:"The task instruct" placeholder:"TEXT" help:"An instruction, in place of the readers' own."`
	ReaderPrompt bool   `group:"The task instruct" help:"Ask free-text questions as eval's method text does, and not as they stand."`
	AlwaysAnswer bool   `group:"The task instruct" help:"Do not tell the model that a context may lack the answer."`
	StepByStep   bool   `group:"The task instruct" help:"Ask for reasoning, and learn the examples' solutions."`

	KeyPhrases bool  `group:"The task text" help:"Put each document's column \"key_phrases\" before it, as annotate --task key_phrases writes it."`
	CutMiddle  *bool `group:"The task text" negatable:"" help:"Keep only the two ends of a long document, as the preset swedish-text does. Otherwise it is learnt whole, in several rows."`
}

func (f tuneFlags) apply(s *train.Settings) {
	s.LoRA = train.LoRA{Rank: f.Rank, Alpha: f.Alpha, Dropout: f.Dropout, Targets: f.Targets}
	s.AllWeights, s.MaxTokens, s.PromptLoss = f.AllWeights, f.MaxTokens, f.PromptLoss
	s.ChatTemplate, s.ReaderPrompt, s.KeyPhrases, s.CutMiddle = f.ChatTemplate, f.ReaderPrompt, f.KeyPhrases, f.CutMiddle
	s.Style = prompt.Style{
		Lang: f.Lang, InstructionLang: f.InstructionLang, System: f.System, Instruction: f.Instruction,
		AlwaysAnswer: f.AlwaysAnswer, StepByStep: f.StepByStep,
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
