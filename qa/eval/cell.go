package eval

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/datasets/example"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/metrics"
	"github.com/spanqa/spanqa/prompt"
	"github.com/spanqa/spanqa/qa"
)

// A Cell is one model on one data set, with one choice of settings. Model and
// Data are enough. The names in the tags are the keys of a [Grid].
type Cell struct {
	// Place is where the cell stands in its grid. It names the cell, and its folder.
	Place []Label `json:"-" yaml:"-"`

	// Model is what the [Runner] is to open, with the next three fields.
	Model         string  `json:"model,omitempty" yaml:"model"`
	ChatTemplate  string  `json:"chat_template,omitempty" yaml:"chat_template"`
	Precision     string  `json:"precision,omitempty" yaml:"precision"`
	MinConfidence float64 `json:"min_confidence,omitempty" yaml:"min_confidence"`

	// Data is the path of the data set, and Read says how to read it and ShotsFrom.
	// If there are Examples, they are the data set, and Data only names it.
	Data     string            `json:"data,omitempty" yaml:"data"`
	Read     datasets.Source   `json:"read,omitzero" yaml:"read"`
	Examples []example.Example `json:"-" yaml:"-"`
	// Limit takes only so many examples, from the first.
	Limit int `json:"limit,omitempty" yaml:"limit"`
	// Samples is how often each example is asked, with a seed for each time.
	Samples int `json:"samples,omitempty" yaml:"samples"`

	// Method is by default the one that suits the data and the model.
	Method Method `json:"method,omitempty" yaml:"method"`

	// Shots is how many worked examples a prompt shows. They come from ShotsFrom,
	// or else from the data set, where no example is its own shot. With ShotsBy,
	// they have the item's value in that column, as with MMLU's subjects.
	Shots        int            `json:"shots,omitempty" yaml:"shots"`
	ShotsFrom    string         `json:"shots_from,omitempty" yaml:"shots_from"`
	ShotsBy      string         `json:"shots_by,omitempty" yaml:"shots_by"`
	Sampler      prompt.Sampler `json:"sampler,omitempty" yaml:"sampler"`
	ShotsPerItem bool           `json:"shots_per_item,omitempty" yaml:"shots_per_item"`
	// If there are ShotExamples, they are the data set that ShotsFrom names.
	ShotExamples []example.Example `json:"-" yaml:"-"`

	// Without Style.Lang, an example's language is its column "lang" or "language".
	prompt.Style `yaml:",inline"`
	// Settings.Seed also chooses the shots, and the bootstrap's samples.
	qa.Settings `yaml:",inline"`

	// Decoding is for [Span]. UALLM reads and scores replies as the UA-LLM
	// paper does: with no grammar or alignment, and by the reference rules.
	Decoding qa.Decoding `json:"decoding,omitempty" yaml:"decoding"`
	UALLM    bool        `json:"uallm,omitempty" yaml:"uallm"`
	// ClosedBook hides the context from [Text]. Direct asks for no reasoning even
	// if the data set has worked solutions, as GSM8K does.
	ClosedBook bool `json:"closed_book,omitempty" yaml:"closed_book"`
	Direct     bool `json:"direct,omitempty" yaml:"direct"`
	// Per is what [Cloze] divides a likelihood by to make its choice.
	Per qa.Length `json:"per,omitempty" yaml:"per"`
	// Window is the most tokens that [Perplexity] scores at once: by default, the model's context.
	Window int `json:"window,omitempty" yaml:"window"`
	// Task is what [Open] asks for, and Phrases is how many key phrases: by default 7.
	Task    Task `json:"task,omitempty" yaml:"task"`
	Phrases int  `json:"phrases,omitempty" yaml:"phrases"`

	// The rest only score the replies, so a finished run can be scored anew for nothing.

	// Metrics, out of [metrics.Names], replace the method's own.
	Metrics []string      `json:"metrics,omitempty" yaml:"metrics"`
	Rules   metrics.Rules `json:"rules,omitempty" yaml:"rules"`
	MinK    float64       `json:"min_k,omitempty" yaml:"min_k"`
	// By names the columns to break the results down by. The default is those of
	// subject, level, category, type, lang and language that have 2 to 100 values.
	By []string `json:"by,omitempty" yaml:"by"`
	// Judge is a language model that marks each reply by each of the Criteria,
	// which are descriptions by name. A mark is the metric judge_NAME.
	Judge    string            `json:"judge,omitempty" yaml:"judge"`
	Criteria map[string]string `json:"criteria,omitempty" yaml:"criteria"`
}

// A Label is a cell's value on one axis of its grid.
type Label struct {
	Axis  string `json:"axis"`
	Value string `json:"value"`
}

// A Method is a way to put a model to the test.
type Method string

// The methods.
const (
	Span       Method = "span"       // find the answer in the context
	Text       Method = "text"       // answer in a few words, or with a number
	Generate   Method = "generate"   // choose an option by writing its label
	Letter     Method = "letter"     // choose by the probabilities of the labels
	Cloze      Method = "cloze"      // choose by the likelihoods of the options' texts
	Head       Method = "head"       // choose with an encoder's multiple-choice head, or a reader of your own
	Perplexity Method = "perplexity" // score the text itself
	Open       Method = "open"       // write freely, as the [Task] says
)

// ErrOptions is wrapped by the error for settings that are wrong, or do not suit the data.
var ErrOptions = batch.ErrOptions

func badOptions(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrOptions, fmt.Errorf(format, args...))
}

const maxSamples = 1000

// check refuses what is wrong whatever the data and the model.
func (c *Cell) check() error {
	switch {
	case c.Data == "" && len(c.Examples) == 0:
		return badOptions("no data set is named")
	case min(c.Limit, c.Samples, c.Shots, c.Window, c.Phrases, c.MaxTokens, c.PromptTokens) < 0:
		return badOptions("a count or a limit is negative")
	case c.Samples > maxSamples:
		return badOptions("samples is %d, and the limit is %d", c.Samples, maxSamples)
	case c.Temperature != nil && !(*c.Temperature >= 0 && *c.Temperature <= 100):
		return badOptions("the temperature is %v, not from 0 to 100", *c.Temperature)
	case c.TopP != nil && !(*c.TopP >= 0 && *c.TopP <= 1):
		return badOptions("top_p is %v, not from 0 to 1", *c.TopP)
	case !(c.MinConfidence >= 0 && c.MinConfidence <= 1):
		return badOptions("min_confidence is %v, not from 0 to 1", c.MinConfidence)
	case c.UALLM && c.Decoding != "" && c.Decoding != qa.Aligned:
		return badOptions("uallm rules out %s decoding", c.Decoding)
	case c.Direct && c.StepByStep:
		return badOptions("direct and step_by_step rule each other out")
	case (c.Judge == "") != (len(c.Criteria) == 0):
		return badOptions("a judge needs criteria, and criteria need a judge")
	}
	return cmp.Or(
		oneOf("method", c.Method, Span, Text, Generate, Letter, Cloze, Head, Perplexity, Open),
		oneOf("task", c.Task, Follow, Explain, Summarise, KeyPhrases, Compose),
	)
}

func oneOf[T ~string](key string, value T, known ...T) error {
	if value == "" || slices.Contains(known, value) {
		return nil
	}
	return badOptions("the %s is %q, and the choices are %q", key, value, known)
}

func (c *Cell) seed() int64 { return *cmp.Or(c.Seed, new(int64(0))) }

// sampled returns the settings of the model's calls for a sample. Chance is always seeded.
func (c *Cell) sampled(sample int) qa.Settings {
	s := c.Settings
	s.Reseed = true
	if sample > 0 || s.Temperature != nil && *s.Temperature > 0 {
		s.Seed = new(c.seed() + int64(sample))
	}
	return s
}

// deciding returns the settings that decide the model's replies. The model and
// the data are not among them, since what counts is their content.
func (c Cell) deciding() Cell {
	c.Model, c.Data, c.Read, c.ShotsFrom, c.Limit, c.Samples = "", "", datasets.Source{}, "", 0, 0
	c.Metrics, c.Rules, c.MinK, c.By, c.Judge, c.Criteria = nil, "", 0, nil, "", nil
	return c
}

// published returns the cell as a report may show it.
func (c Cell) published() Cell {
	c.Model, c.Judge, c.Examples, c.ShotExamples = withoutSecrets(c.Model), withoutSecrets(c.Judge), nil, nil
	return c
}

// withoutSecrets removes the user, the password and the query from each of a model's URLs.
func withoutSecrets(spec string) string {
	if !strings.ContainsAny(spec, "@?") {
		return spec
	}
	return regexp.MustCompile(`(?i)(://|,|^\s*llamacpp:|^\s*vllm:[^@]*@)[^/,]*@|\?[^,]*`).ReplaceAllString(spec, "$1")
}
