package english_test

import (
	"testing"

	"github.com/spanqa/spanqa/internal/english"
)

func TestATieIsAlwaysJudgedTheSame(t *testing.T) {
	const tied = "making him perfect"
	first := english.Is("", tied)
	for range 50 {
		if english.Is("", tied) != first {
			t.Fatal("the verdict changed")
		}
	}
}
