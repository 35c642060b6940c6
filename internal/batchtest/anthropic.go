package batchtest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

func (s *Server) anthropic() map[string]handler {
	return map[string]handler{
		"POST /v1/messages/batches":             s.createFromBody,
		"GET /v1/messages/batches":              s.list("after_id", anthropicJob),
		"GET /v1/messages/batches/{id}":         s.poll(anthropicJob),
		"GET /v1/messages/batches/{id}/results": s.about(s.anthropicResults),
	}
}

func (s *Server) createFromBody(r *http.Request) (int, any) {
	var params struct{ Requests []entry }
	var j *job
	if json.NewDecoder(r.Body).Decode(&params) == nil && len(params.Requests) > 0 && r.Header.Get("Anthropic-Version") != "" {
		j = s.add(params.Requests, nil)
	}
	switch {
	case j == nil:
		return http.StatusBadRequest, failure("invalid_request_error", "not a valid batch")
	case j.refused:
		s.jobs = s.jobs[:len(s.jobs)-1]
		return http.StatusTooManyRequests, failure("rate_limit_error", "too many requests are in the processing queue")
	}
	return s.confirm(anthropicJob(j))
}

func anthropicJob(j *job) object {
	status, counts := "in_progress", object{"processing": len(j.entries)}
	if j.ended() {
		status, counts = "ended", object{"succeeded": len(j.entries)}
	}
	return object{"id": j.id, "type": "message_batch", "created_at": j.created, "processing_status": status, "request_counts": counts}
}

func (s *Server) anthropicResults(j *job) any {
	var lines strings.Builder
	lines.WriteString(s.Junk)
	for i, e := range slices.Backward(j.entries) {
		var result object
		switch reply := s.Reply(e.Params.lastMessage()); {
		case j.expires(i):
			result = object{"type": "expired"}
		case reply == "":
			result = object{"type": "errored", "error": failure("invalid_request_error", "not that one")}
		default:
			result = object{"type": "succeeded", "message": object{
				"content": []any{object{"type": "text", "text": reply}}, "stop_reason": "end_turn",
				"usage": object{"input_tokens": inputTokens, "output_tokens": outputTokens, "output_tokens_details": object{"thinking_tokens": s.ReasoningTokens}},
			}}
		}
		lines.WriteString(line(object{"custom_id": e.ID, "result": result}))
	}
	return lines.String()
}
