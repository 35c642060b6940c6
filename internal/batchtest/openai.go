package batchtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

func (s *Server) openAI() map[string]handler {
	return map[string]handler{
		"POST /v1/files":       s.upload,
		"POST /v1/batches":     s.createFromFile,
		"GET /v1/batches":      s.list("after", openAIJob),
		"GET /v1/batches/{id}": s.poll(openAIJob),
		"GET /v1/files/{id}/content": func(r *http.Request) (int, any) {
			return s.about(func(j *job) any { return s.openAIResults(j, strings.HasSuffix(r.PathValue("id"), ".errors")) })(r)
		},
	}
}

func (s *Server) upload(r *http.Request) (int, any) {
	file, header, err := r.FormFile("file")
	if err != nil || r.FormValue("purpose") != "batch" || !strings.HasSuffix(header.Filename, ".jsonl") {
		return http.StatusBadRequest, failure("invalid_request_error", "not a batch file")
	}
	content, _ := io.ReadAll(file)
	id := fmt.Sprint("file-", len(s.files))
	s.files[id] = string(content)
	return http.StatusOK, object{"id": id, "object": "file"}
}

func (s *Server) createFromFile(r *http.Request) (int, any) {
	var params struct {
		File     string `json:"input_file_id"`
		Window   string `json:"completion_window"`
		Endpoint string
		Metadata map[string]string
	}
	valid := json.NewDecoder(r.Body).Decode(&params) == nil && params.Window == "24h" && params.Endpoint == "/v1/chat/completions"
	var entries []entry
	for text := range strings.Lines(s.files[params.File]) {
		var e entry
		valid = valid && json.Unmarshal([]byte(text), &e) == nil && e.Method == http.MethodPost && e.URL == params.Endpoint
		entries = append(entries, e)
	}
	if valid {
		if j := s.add(entries, params.Metadata); j != nil {
			return s.confirm(object{"id": j.id, "status": "validating"})
		}
	}
	return http.StatusBadRequest, failure("invalid_request_error", "not a valid batch")
}

func openAIJob(j *job) object {
	about := object{"id": j.id, "object": "batch", "created_at": j.created.Unix(), "metadata": j.metadata, "status": "in_progress"}
	switch {
	case j.refused:
		about["status"] = "failed"
		about["errors"] = object{"data": []any{object{"code": "token_limit_exceeded", "message": "Enqueued token limit reached"}}}
	case j.ended():
		about["status"], about["output_file_id"], about["error_file_id"] = "completed", j.id+".output", j.id+".errors"
		if j.expires(len(j.entries) - 1) {
			about["status"] = "expired"
		}
	}
	return about
}

func (s *Server) openAIResults(j *job, errors bool) string {
	var lines strings.Builder
	lines.WriteString(s.Junk)
	for i, e := range slices.Backward(j.entries) {
		result, reply := object{"custom_id": e.ID, "response": nil, "error": nil}, s.Reply(e.Body.lastMessage())
		switch {
		case j.expires(i):
			result["error"] = object{"code": "batch_expired", "message": "The completion window expired."}
		case s.RefusesSeed && e.Body.Seed != nil:
			reply = ""
			result["response"] = object{"status_code": http.StatusBadRequest, "body": failure("invalid_request_error", "Unsupported parameter: 'seed'")}
		case reply == "":
			result["response"] = object{"status_code": http.StatusBadRequest, "body": failure("invalid_request_error", "not that one")}
		default:
			result["response"] = object{"status_code": http.StatusOK, "body": object{
				"choices": []any{object{"message": object{"content": reply}, "finish_reason": "stop"}},
				"usage": object{
					"prompt_tokens": inputTokens, "completion_tokens": outputTokens,
					"completion_tokens_details": object{"reasoning_tokens": s.ReasoningTokens},
				},
			}}
		}
		if errors == (j.expires(i) || reply == "") {
			lines.WriteString(line(result))
		}
	}
	return lines.String()
}
