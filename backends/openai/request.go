package openai

import (
	"maps"

	sdk "github.com/openai/openai-go/v3"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/internal/httpapi"
	"github.com/spanqa/spanqa/prompt"
)

// mostStops is how many stop strings OpenAI takes. The Client applies them all.
const mostStops = 4

// optional are the parameters that chatParams can do without, as services with batch jobs name them.
var optional = []string{"max_tokens", "stop", "seed", "reasoning_effort"}

// chatParams words a request for the chat endpoint.
func (d *Driver) chatParams(req backends.Request, about *description, offer httpapi.Offer) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{Model: d.model, Messages: messages(req.Prompt)}
	extra := templateFields(req, about)

	switch limit := sdk.Int(int64(req.MaxTokens)); {
	case req.MaxTokens == 0:
	case !about.newLimit && !about.strict && offer("max_tokens"):
		params.MaxTokens = limit
	default:
		params.MaxCompletionTokens = limit
	}
	if req.Temperature != nil {
		params.Temperature = sdk.Float(*req.Temperature)
	}
	if req.TopP != nil {
		params.TopP = sdk.Float(*req.TopP)
	}
	if len(req.Stop) > 0 && !about.strict && offer("stop") {
		params.Stop.OfStringArray = req.Stop[:min(len(req.Stop), mostStops)]
	}
	if req.Seed != nil && about.seedField != "" && offer(about.seedField) {
		extra[about.seedField] = *req.Seed
	}
	if about.compresses {
		extra["plugins"] = []map[string]any{{"id": "context-compression", "enabled": false}}
	}
	if req.Logprobs {
		params.Logprobs = sdk.Bool(true)
	}
	params.ReasoningEffort = effort(req.Thinking, about, offer)
	maps.Copy(extra, grammarFields(req))
	if len(extra) > 0 {
		params.SetExtraFields(extra)
	}
	return params
}

func messages(p prompt.Prompt) []sdk.ChatCompletionMessageParamUnion {
	var messages []sdk.ChatCompletionMessageParamUnion
	for _, m := range p.Messages {
		switch m.Role {
		case prompt.System:
			messages = append(messages, sdk.SystemMessage(m.Content))
		case prompt.Assistant:
			messages = append(messages, sdk.AssistantMessage(m.Content))
		default:
			messages = append(messages, sdk.UserMessage(m.Content))
		}
	}
	if p.Opening != "" {
		messages = append(messages, sdk.AssistantMessage(p.Opening))
	}
	return messages
}

func effort(thinking backends.Thinking, about *description, offer httpapi.Offer) sdk.ReasoningEffort {
	switch {
	case about.selfHosted && !about.byDefault:
		return "" // the template has the switch
	case thinking.On():
		return sdk.ReasoningEffort(thinking)
	case thinking == backends.NoThinking && about.least != "" && offer("reasoning_effort"):
		return sdk.ReasoningEffort(about.least)
	}
	return ""
}

// templateFields steer the chat template of a self-hosted server.
func templateFields(req backends.Request, about *description) map[string]any {
	fields := map[string]any{}
	if about.selfHosted && req.Thinking != "" {
		fields["chat_template_kwargs"] = map[string]bool{"enable_thinking": req.Thinking.On()}
	}
	if req.Prompt.Opening != "" {
		fields["continue_final_message"], fields["add_generation_prompt"] = true, false
	}
	return fields
}
