package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanqa/spanqa/internal/encodertest"
)

// documents writes a folder of files, and keeps its index out of the user's cache.
func documents(t *testing.T, files map[string]string) string {
	t.Helper()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, t.TempDir())
	}
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAskFollowsAFolder(t *testing.T) {
	model := "--model=" + encodertest.Keywords("drawer", "shelf").Write(t)
	files := map[string]string{
		"a.html": "<p title=é>The key &amp; the <b>drawer</b>", "b.md": strings.Repeat("Ein Café. ", 500) + "The key: shelf.", "c.pdf": "",
	}
	dir := documents(t, files)
	ask := func(source, text string, flags ...string) {
		t.Helper()
		result := spanqa(t, append([]string{"ask", "Where is the key?", "--json", model, "--docs", dir}, flags...)...)
		var got struct {
			Source string
			Start  int `json:"char_start"`
			End    int `json:"char_end"`
		}
		if err := json.Unmarshal([]byte(result.stdout), &got); err != nil || result.code != 0 || !strings.Contains(result.stderr, "c.pdf: a PDF") ||
			got.Source != filepath.Join(dir, source) || string([]rune(files[source])[got.Start:got.End]) != text {
			t.Fatalf("got %+v", result)
		}
	}
	ask("a.html", "drawer")
	ask("b.md", "shelf", "--filter=type=md")
	if err := os.Remove(filepath.Join(dir, "a.html")); err != nil {
		t.Fatal(err)
	}
	ask("b.md", "shelf")
	if got := spanqa(t, "ask", "Where?", model, "--docs", t.TempDir()); got.code != 1 || !strings.Contains(got.stderr, "holds no documents") {
		t.Errorf("got %+v", got)
	}
	got := spanqa(t, "ask", "Where?", model, "--index", dir)
	if litter, _ := filepath.Glob(filepath.Join(dir, "spanqa-*")); got.code != 2 || !strings.Contains(got.stderr, "holds no index") || litter != nil {
		t.Errorf("got %+v and %q", got, litter)
	}
}

func TestAskSaysHowMuchItRead(t *testing.T) {
	got := spanqa(t, "ask", "The key?", "--model", encodertest.Keywords("drawer").Write(t), "--context=a", "--context=key: drawer", "--max-windows=1")
	if got.code != 0 || !strings.HasPrefix(got.stdout, "drawer") || got.stderr != "Read 1 of 2 windows.\n" {
		t.Errorf("got %+v", got)
	}
}

func TestAskFindsTheCalibrationBesideItsModel(t *testing.T) {
	model := encodertest.Keywords("drawer", "shelf").Write(t)
	rows := "context,question,answer\n"
	for i := range 60 { // it is sure and right, or in doubt and wrong
		rows += fmt.Sprintf("drawer %d,Where?,drawer\ndrawer %[1]d shelf,Where?,shelf\n", i)
	}
	handbook, contracts := documents(t, map[string]string{"a.txt": "Where? drawer"}), documents(t, map[string]string{"a.txt": "drawer"})
	data := tempFile(t, "labelled.csv", rows)
	sorted := tempFile(t, "sorted.csv", strings.Replace(rows, "\n", "\n"+strings.Repeat("nothing here,Where?,here\n", 60), 1)) // the first 60 get no answer
	for _, c := range []struct {
		code int
		want string
		args []string
	}{
		{1, "the most is 92%", []string{"calibrate", data, "--target=0.99"}},
		{2, "as 0.9 is", []string{"calibrate", data, "--target=90"}},
		{0, "[drawer]", []string{"ask", "Where?", "--context=drawer 1 shelf"}},
		{0, "these 60 questions", []string{"calibrate", sorted, "--target=0", "--limit=60", "--out", sorted + ".json"}},
		{0, "50.0% of these 120 questions, and 100.0%", []string{"calibrate", data}},
		{0, "(calibrated)", []string{"ask", "Where?", "--context=drawer"}},
		{0, "No answer that is sure enough", []string{"ask", "Where?", "--context=drawer 1 shelf"}},
		{0, "[drawer]", []string{"ask", "Where?", "--context=drawer 1 shelf", "--calibration=none"}},
		{1, "pruned", []string{"ask", "Where?", "--context=drawer", "--prune"}},
		{0, "calibrated, but for other texts", []string{"ask", "drawer?", "--docs", handbook}},
		{0, "Saved in", []string{"calibrate", data, "--target=0", "--docs", handbook, "--hits=1"}},
		{0, "(calibrated)", []string{"ask", "drawer?", "--docs", handbook + "/.", "--hits=1"}},
		{0, "calibrated, but for other texts", []string{"ask", "drawer?", "--docs", contracts, "--hits=1"}},
		{0, "from the fallback", []string{"ask", "Where?", "--context=drawer 1 shelf", "--fallback", encodertest.Keywords("shelf").Write(t)}},
	} {
		if got := spanqa(t, append(c.args, "--model", model)...); got.code != c.code || !strings.Contains(got.stdout+got.stderr, c.want) {
			t.Errorf("%q: got %+v", c.args, got)
		}
	}
	got := spanqa(t, "ask", "Where?", "--context=a", "--model", encodertest.Keywords("a").Write(t), "--calibration", filepath.Join(model, "spanqa-calibration.json"))
	if got.code != 1 || !strings.Contains(got.stderr, "calibrate again") {
		t.Errorf("with other weights, got %+v", got)
	}
}
