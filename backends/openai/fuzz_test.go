package openai

import (
	"testing"

	"github.com/spanqa/spanqa/backends"
)

// FuzzReply checks that whatever a server sends is an error, or a reply whose tokens spell its text.
func FuzzReply(f *testing.F) {
	f.Add(`{"choices":[{"message":{"content":"ї"},"finish_reason":"stop","logprobs":{"content":[{"token":"x","bytes":[209],"logprob":-1},{"bytes":[151]}]}}]}`)
	f.Add(`{"choices":[{"delta":{"content":[{"thinking":[{"text":"a"}]},{"text":"b"}]},"finish_reason":"length","logprobs":{"tokens":["b"],"token_logprobs":[0]}}]}`)
	f.Add(`[{"error":{"code":429,"param":"p","details":[{"retryDelay":"1s"}]}}]`)
	d := New("m", Options{URL: "localhost"}) // nothing is sent
	f.Fuzz(func(t *testing.T, body string) {
		if failure := d.api.Failure(0, []byte(body)); failure.Kind == nil || failure.RetryAfter < 0 {
			t.Errorf("got %+v", failure)
		}
		var draft draft
		if _, err := d.add(&draft, []byte(body)); err != nil {
			return
		}
		reply, err := d.reply(&draft, backends.Request{Logprobs: true})
		spelled := ""
		for _, token := range reply.Tokens {
			spelled += token.Text
		}
		if err == nil && reply.Finish != backends.Refused && spelled != reply.Text {
			t.Errorf("the tokens of %q spell %q", reply.Text, spelled)
		}
	})
}
