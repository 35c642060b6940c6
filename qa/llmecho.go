package qa

import "strings"

// isEchoedBy reports whether a reply only repeats the window's prompt: from its start,
// or a part that has the whole question. A parser would find the prompt's own
// words in it, such as a shot's answer or the marker for "no answer".
func (w textWindow) isEchoedBy(reply, question string) bool {
	const shortest, shortestOpening = 12, 32 // bytes; less may be an answer that happens to agree
	if len(reply) < shortest || strings.Contains(w.text, strings.TrimSpace(reply)) {
		return false
	}
	reply, sent := oneLine(reply), oneLine(w.Prompt.Text())
	if !strings.Contains(sent, reply) || strings.Contains(oneLine(w.text), reply) {
		return false
	}
	return strings.Contains(reply, oneLine(question)) || len(reply) >= shortestOpening && strings.HasPrefix(sent, reply)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
