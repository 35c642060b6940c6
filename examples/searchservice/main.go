// Searchservice puts an answer above the hits of a search service that you already have.
// It reads within a latency budget, and shows an answer only if it is sure enough.
//
//	go run ./examples/searchservice
//	curl 'localhost:8485/search?shop=eu&q=What+does+express+delivery+cost'
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/spanqa/spanqa/backends/encoder"
	"github.com/spanqa/spanqa/qa"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8485", "where to serve")
	flag.Parse()

	model, err := encoder.Open(context.Background(), encoder.English, encoder.Options{Progress: os.Stderr})
	if err != nil {
		log.Fatal(err)
	}
	// This threshold is a guess. Package calibrate finds one from labelled questions.
	reader := qa.NewEncoderReader(model, qa.EncoderOptions{MinConfidence: 0.3})

	http.Handle("GET /search", searchHandler(reader))
	log.Println("Serving on", *address)
	log.Fatal(http.ListenAndServe(*address, nil))
}

// results are what the service returned before, and an answer if there is one.
type results struct {
	Hits   []string       `json:"hits"`
	Answer *qa.AnswerJSON `json:"answer,omitempty"`
}

func searchHandler(reader qa.Reader) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		found := results{Hits: []string{}}
		question := qa.Question{Text: r.FormValue("q"), Limit: qa.Limit{Deadline: time.Now().Add(300 * time.Millisecond)}}
		for _, a := range searchArticles(question.Text, r.FormValue("shop"), 5) {
			found.Hits = append(found.Hits, a.title)
			question.Passages = append(question.Passages, qa.Passage{ID: a.slug, Text: a.body, Meta: map[string]string{"title": a.title}})
		}
		if len(found.Hits) > 0 {
			answer, err := reader.Answer(r.Context(), question)
			if err != nil {
				log.Println("showing the hits alone:", err)
			} else if answer.Status == qa.Answered {
				found.Answer = new(answer.JSONWithSnippets("en"))
			}
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(found); err != nil {
			log.Println(err)
		}
	}
}
