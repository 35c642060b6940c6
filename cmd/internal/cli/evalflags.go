package cli

import (
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/qa/eval"
	"github.com/spanqa/spanqa/qa/models"
)

// gridFlags each override the key of a grid that their tag names.
type gridFlags struct {
	Model           []string  `key:"model" group:"Grid" sep:"none" placeholder:"M" help:"hf:OWNER/NAME, a folder, llamacpp:URL, gguf:FILE, openai:NAME, ... Repeat it for several."`
	Method          []string  `key:"method" group:"Grid" placeholder:"M" help:"span, text, generate, letter, cloze, head, perplexity or open. The default suits the data and the model."`
	Lang            []string  `key:"lang" group:"Grid" placeholder:"L" help:"The data's language, such as uk."`
	Shots           []int     `key:"shots" group:"Grid" placeholder:"N" help:"How many worked examples to show. Here and below, 0,2,4 makes a grid."`
	ShotsFrom       []string  `key:"shots_from" group:"Grid" sep:"none" placeholder:"DATA" help:"Where to take them from. The default is the data set's other items."`
	InstructionLang []string  `key:"instruction_lang" group:"Grid" placeholder:"L" help:"The instruction's language, or \"native\". The default is English."`
	Temperature     []float64 `key:"temperature" group:"Grid" placeholder:"T" help:"The default is 0 for a local model, and otherwise the provider's."`
	Decoding        []string  `key:"decoding" group:"Grid" placeholder:"D" help:"For spans: repaired (the default on llama.cpp), constrained or aligned."`
	ChatTemplate    []string  `key:"chat_template" group:"Grid" placeholder:"NAME" help:"Replace a llama.cpp model's chat template."`
	Adapter         []string  `key:"adapter" group:"Grid" placeholder:"NAME" help:"One of a llama-server's LoRA adapters, or \"none\"."`
	Thinking        []string  `key:"thinking" group:"Grid" placeholder:"LEVEL" help:"How much the model reasons first: none, low, medium or high."`
	Precision       []string  `key:"precision" group:"Grid" placeholder:"P" help:"An encoder's: fp32, bf16 or int8."`
	MinConfidence   []float64 `key:"min_confidence" group:"Grid" placeholder:"P" help:"Below this, an encoder gives \"no answer\"."`
	Seed            []int64   `key:"seed" group:"Grid" placeholder:"N" help:"Chooses the shots and the samples."`
	Variant         []string  `key:"variant" group:"Grid" placeholder:"NAME" help:"Run only these variants of the config."`

	Limit        []int    `key:"limit" group:"Settings" placeholder:"N" help:"Take only the first N items."`
	Samples      []int    `key:"samples" group:"Settings" placeholder:"N" help:"Ask each item N times."`
	MaxTokens    []int    `key:"max_tokens" group:"Settings" placeholder:"N" help:"The limit of a reply."`
	Raw          *bool    `key:"raw" group:"Settings" help:"Use no chat template, as a base model needs."`
	UALLM        *bool    `key:"uallm" group:"Settings" help:"Read and score span replies as the UA-LLM paper does."`
	AlwaysAnswer *bool    `key:"always_answer" group:"Settings" help:"Every question has an answer: do not invite \"no answer\"."`
	Metrics      []string `key:"metrics" group:"Settings" placeholder:"NAME" help:"Replace the method's own metrics."`
	Rules        []string `key:"rules" group:"Settings" placeholder:"R" help:"When texts are the same: language or reference."`
	By           []string `key:"by" group:"Settings" placeholder:"COLUMN" help:"Break the results down by these columns."`
	Set          []string `group:"Settings" sep:"none" placeholder:"KEY=YAML" help:"Any key of a config, as in --set per=token or --set 'sampler=[random, similar]'."`
}

// override sets what the command line says in a grid.
func (f gridFlags) override(grid *eval.Grid, data []string, read datasets.Source) error {
	set := func(key string, given reflect.Value) error {
		if given.Kind() != reflect.Slice {
			return grid.Set(key, given.Interface())
		}
		var values []any
		for _, value := range given.Seq2() {
			values = append(values, value.Interface())
		}
		return grid.Set(key, values...)
	}
	if len(data) > 0 {
		if err := set("data", reflect.ValueOf(data)); err != nil {
			return err
		}
	}
	if !reflect.ValueOf(read).IsZero() {
		if err := grid.Set("read", read); err != nil {
			return err
		}
	}
	for field, given := range reflect.ValueOf(f).Fields() {
		if key := field.Tag.Get("key"); key != "" && !given.IsZero() {
			if err := set(key, given); err != nil {
				return err
			}
		}
	}
	for _, pair := range f.Set {
		key, text, ok := strings.Cut(pair, "=")
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil || !ok {
			return usagef("--set %q: give KEY=VALUE, where the value is YAML", pair)
		}
		if err := set(key, reflect.ValueOf(listOf(value))); err != nil {
			return err
		}
	}
	return nil
}

func listOf(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

// clientFlags say how a language model is called in a long run.
type clientFlags struct {
	Budget    *float64 `group:"Calls" placeholder:"USD" help:"The most to spend in this run. The next has as much again."`
	ServerArg []string `group:"Calls" sep:"none" placeholder:"ARG" help:"An argument for the server of gguf:FILE, as in --server-arg=-c --server-arg=32768."`
	paceFlags
}

// paceFlags are those of them that a single question has no use for.
type paceFlags struct {
	Cache             string `group:"Calls" placeholder:"DIR" help:"Keep replies here, for other runs to use."`
	Attempts          uint16 `group:"Calls" placeholder:"N" help:"How often to try a call. The default is 10."`
	RequestsPerMinute uint32 `group:"Calls" placeholder:"N" help:"Space the calls out."`
	TokensPerMinute   uint32 `group:"Calls" placeholder:"N" help:"Space the calls out by their tokens."`
}

func (f clientFlags) options() models.Options {
	o := f.paceFlags.options()
	o.Client.Budget, o.LlamaCpp.Args = f.Budget, f.ServerArg
	return o
}

func (f paceFlags) options() (o models.Options) {
	o.Client.CacheDir, o.Client.Attempts = f.Cache, int(f.Attempts)
	o.Client.RequestsPerMinute, o.Client.TokensPerMinute = int(f.RequestsPerMinute), int(f.TokensPerMinute)
	return o
}
