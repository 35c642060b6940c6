package chat

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ardanlabs/jinja"

	"github.com/spanqa/spanqa/prompt"
)

// Limits on a template, which comes with a model and so from a stranger.
const (
	longestSource = 1 << 20 // bytes
	deepestMacro  = 200     // calls
	longestRange  = 100_000 // numbers, as in Jinja's sandbox
)

// Parse compiles a Jinja chat template. Vars are what it may use besides the
// messages, such as "bos_token" or "enable_thinking", as values of the types
// that encoding/json decodes to, or int. A [time.Time] as "strftime_now" is
// the date that the template takes for today's. The source may be up to 1 MiB long.
func Parse(source string, vars map[string]any) (_ *Template, err error) {
	defer recoverInto(&err)
	if strings.TrimSpace(source) == "" || len(source) > longestSource {
		return nil, fmt.Errorf("chat template: it has %d bytes, and must have some text and at most %d", len(source), longestSource)
	}
	rewritten, err := rewrite(source)
	if err != nil {
		return nil, fmt.Errorf("chat template: %w", err)
	}
	compiled, err := jinja.Compile(rewritten)
	if err != nil {
		return nil, fmt.Errorf("chat template: %w", err)
	}
	p := program{compiled, maps.Clone(vars)}
	return &Template{layout: p.run, controls: controlsOf(source, vars)}, nil
}

// controlsOf returns the tokens that vars name, and those in the source that look like "<|im_end|>".
func controlsOf(source string, vars map[string]any) []string {
	controls := regexp.MustCompile(`<[|｜][^\s<>|｜'"{}]+[|｜]>|<(?:start|end)_of_turn>|\[/?INST]`).FindAllString(source, -1)
	for name, value := range vars {
		if token, _ := value.(string); token != "" && strings.HasSuffix(name, "_token") {
			controls = append(controls, token)
		}
	}
	slices.Sort(controls)
	return slices.Compact(controls)
}

// A program is a compiled template and its variables.
type program struct {
	compiled *jinja.Template
	vars     map[string]any
}

func (p program) run(messages []prompt.Message, open bool) (text string, err error) {
	defer recoverInto(&err)
	list := make([]jinja.Value, len(messages))
	for i, m := range messages {
		list[i] = jinja.NewDict()
		list[i].AsDict().Set("role", jinja.NewString(string(m.Role)))
		list[i].AsDict().Set("content", jinja.NewString(m.Content))
	}
	values := map[string]jinja.Value{"tools": jinja.None(), "documents": jinja.None()}
	for name, value := range p.vars {
		if today, ok := value.(time.Time); ok {
			values[name] = jinja.NewCallable(name, strftime(today))
		} else {
			values[name] = jinja.FromGoValue(value) // anew each time, since a template may change a list
		}
	}
	values["messages"], values["add_generation_prompt"] = jinja.NewList(list), jinja.NewBool(open)
	values["range"], values[depthGuard] = jinja.NewCallable("range", boundedRange), newDepthGuard()
	if text, err = p.compiled.RenderValues(values); err != nil {
		return "", fmt.Errorf("chat template: %w", err)
	}
	return text, nil
}

// strftime returns a function that writes a date as Python does, in the formats that templates use.
func strftime(day time.Time) func([]jinja.Value, map[string]jinja.Value) (jinja.Value, error) {
	fields := strings.NewReplacer("%Y", day.Format("2006"), "%m", day.Format("01"), "%d", day.Format("02"), "%-d", day.Format("2"),
		"%B", day.Format("January"), "%b", day.Format("Jan"), "%A", day.Format("Monday"), "%H", day.Format("15"), "%M", day.Format("04"), "%S", day.Format("05"))
	return func(args []jinja.Value, _ map[string]jinja.Value) (jinja.Value, error) {
		return jinja.NewString(fields.Replace(args[0].AsString())), nil
	}
}

// depthGuard is the function that a macro calls with 1 as it begins and -1 as it ends.
// Go cannot recover from a stack that a macro has filled by calling itself.
const depthGuard = "spanqa_macro_depth"

func newDepthGuard() jinja.Value {
	var depth int64
	return jinja.NewCallable(depthGuard, func(args []jinja.Value, _ map[string]jinja.Value) (jinja.Value, error) {
		if depth += args[0].AsInt(); depth > deepestMacro {
			return jinja.Undefined(), fmt.Errorf("macros call each other more than %d deep", deepestMacro)
		}
		return jinja.NewString(""), nil
	})
}

func boundedRange(args []jinja.Value, _ map[string]jinja.Value) (jinja.Value, error) {
	if len(args) == 1 {
		args = []jinja.Value{jinja.NewInt(0), args[0]}
	}
	if len(args) == 2 {
		args = append(args, jinja.NewInt(1))
	}
	if len(args) != 3 || slices.ContainsFunc(args, func(v jinja.Value) bool { return !v.IsInt() }) || args[2].AsInt() == 0 {
		return jinja.Undefined(), errors.New("range takes one to three whole numbers, and no step of 0")
	}
	var numbers []jinja.Value
	for i, stop, step := args[0].AsInt(), args[1].AsInt(), args[2].AsInt(); i != stop && (i < stop) == (step > 0); i += step {
		if numbers = append(numbers, jinja.NewInt(i)); len(numbers) > longestRange {
			return jinja.Undefined(), fmt.Errorf("a range is longer than %d", longestRange)
		}
	}
	return jinja.NewList(numbers), nil
}

// recoverInto turns a panic into an error. The engine panics on a value of the wrong type.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("chat template: %v", cause)
	}
}
