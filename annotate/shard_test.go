package annotate_test

import (
	"context"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spanqa/spanqa/annotate"
	"github.com/spanqa/spanqa/annotate/passage"
	"github.com/spanqa/spanqa/backends/backendtest"
	"github.com/spanqa/spanqa/internal/batch"
	"github.com/spanqa/spanqa/qa"
)

// A stumbler is a reader that fails at one question.
type stumbler struct {
	key
	question string
}

func (s stumbler) Answer(ctx context.Context, q qa.Question) (qa.Answer, error) {
	if q.Text == s.question {
		return qa.Answer{}, errors.New("the reader stumbled")
	}
	return s.key.Answer(ctx, q)
}

func TestShardsGiveTheFolderOfOneRun(t *testing.T) {
	const built, opens = "When was the lighthouse built?", "When does the bakery open?"
	replies := map[string]string{lighthouse: written(built, "1874"), mill: written(opens, "at seven")}
	answers := key{built: "1874", opens: "at seven"}
	annotator := func(model *backendtest.Driver, reader qa.Reader) *annotate.Annotator {
		return must(annotate.New(t.Context(), model.Client(), annotate.Options{
			Passages: passage.Options{MinTokens: 10}, Filters: annotate.Filters{Reader: reader, ReaderName: "key"},
		}))
	}
	local, shared, idle := t.TempDir(), t.TempDir(), teacher(nil)
	home := annotator(idle, key{})
	worked := func(worker *annotate.Annotator) (done []annotate.Shard) {
		for shard, err := range home.Split(t.Context(), 1, documents(lighthouse, mill), shared) {
			done = append(done, must(worker.RunShard(t.Context(), must(shard, err), nil)))
		}
		return done
	}

	worker := annotator(teacher(replies), stumbler{answers, opens})
	_, want := worker.Run(t.Context(), documents(lighthouse, mill), local)
	shards := worked(worker)
	if report, err := home.Collect(t.Context(), batch.Each(shards[1:]), documents(lighthouse, mill), shared); !errors.Is(err, batch.ErrNotDone) || report == nil || report.Complete || report.Replies != 1 {
		t.Errorf("without the first shard: %v", err)
	}
	if _, err := home.Collect(t.Context(), batch.Each(shards), documents(lighthouse, mill), shared); !errors.Is(err, annotate.ErrIncomplete) || err.Error() != want.Error() {
		t.Errorf("got %v, want %v", err, want)
	}
	for _, name := range []string{annotate.PairsFile, "rejects.jsonl", "replies.jsonl"} {
		if diff := cmp.Diff(read(local, name), read(shared, name)); diff != "" {
			t.Errorf("%s (-local +shards):\n%s", name, diff)
		}
	}

	shards = worked(annotator(idle, answers))
	report, err := home.Collect(t.Context(), batch.Each(shards), documents(lighthouse, mill), shared)
	if err != nil || len(shards) != 1 || report.Kept != 2 || len(idle.Requests()) > 0 {
		t.Errorf("the second round had %d shards and %d calls, and gave %v, %v; want only the missing reading", len(shards), len(idle.Requests()), report, err)
	}
}
