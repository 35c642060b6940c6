package cli

import (
	"reflect"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/prompt/chat"
	"github.com/spanqa/spanqa/qa"
	"github.com/spanqa/spanqa/qa/models"
)

// llmFlags say how a language model is asked for a span.
type llmFlags struct {
	InstructionLang string      `group:"Language models" placeholder:"L" help:"The instruction's language, or \"native\" for that of --lang. The default is English."`
	Shots           uint16      `group:"Language models" placeholder:"N" and:"shots" help:"How many worked examples to show."`
	ShotsFrom       string      `group:"Language models" placeholder:"DATA" and:"shots" help:"The data set to take them from."`
	Decoding        qa.Decoding `group:"Language models" enum:",repaired,constrained,aligned" default:"" placeholder:"D" help:"repaired (the default on llama.cpp), constrained or aligned."`

	Temperature  *float64          `group:"Language models" placeholder:"T" help:"The default is 0 for a local model, and otherwise the provider's."`
	Thinking     backends.Thinking `group:"Language models" enum:",none,low,medium,high" default:"" placeholder:"LEVEL" help:"How much the model reasons first: none, low, medium or high."`
	MaxTokens    uint32            `group:"Language models" placeholder:"N" help:"The limit of a reply. The default is 256 for an answer, and 160 a pair in annotate."`
	PromptTokens uint32            `group:"Language models" placeholder:"N" help:"The limit of a prompt, beyond which text is read in windows. The default is what the model has room for."`
	Budget       *float64          `group:"Language models" placeholder:"USD" help:"The most to spend."`

	Raw          bool     `group:"llama.cpp" xor:"template" help:"Use no chat template, as a base model needs."`
	ChatTemplate string   `group:"llama.cpp" xor:"template" placeholder:"NAME" help:"Replace the model's chat template: chatml, llama3, ..., or a Hugging Face model's folder."`
	Adapter      string   `group:"llama.cpp" placeholder:"NAME" help:"One of the server's LoRA adapters, or \"none\"."`
	ServerArg    []string `group:"llama.cpp" sep:"none" placeholder:"ARG" help:"An argument for the server of gguf:FILE, as in --server-arg=-c --server-arg=32768."`
}

func (f llmFlags) apply(options *models.Options, spec string) error {
	if !models.IsLLM(spec) {
		if !reflect.ValueOf(f).IsZero() {
			return usagef("%s is an encoder, and takes none of the flags for language models", spec)
		}
		return nil
	}
	if f.InstructionLang == prompt.Native && options.LLM.Style.Lang == "" {
		return usagef("--instruction-lang native needs --lang")
	}
	options.Client.Budget, options.LlamaCpp.Args = f.Budget, f.ServerArg
	options.LLM.Style.InstructionLang, options.LLM.Decoding = f.InstructionLang, f.Decoding
	options.LLM.Settings = qa.Settings{
		Raw: f.Raw, PromptTokens: int(f.PromptTokens), MaxTokens: int(f.MaxTokens),
		Temperature: f.Temperature, Thinking: f.Thinking, Adapter: f.Adapter,
	}
	if f.ChatTemplate != "" {
		template, err := chat.Open(f.ChatTemplate)
		if err != nil {
			return usageError{err}
		}
		options.LlamaCpp.Template = template
	}
	if f.Shots == 0 {
		return nil
	}
	set, err := datasets.Open(f.ShotsFrom)
	if err != nil {
		return err
	}
	options.LLM.Shots.N = int(f.Shots)
	options.LLM.Shots.Pool, err = example.As[example.Extractive](set.Examples)
	return err
}
