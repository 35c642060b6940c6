//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spanqa/spanqa/datasets"
	"github.com/spanqa/spanqa/qa/eval"
)

// An input gives what a feature works on, at the size N.
type input struct {
	setup
	N int
}

// arguments splits a command line. In it, "@NAME" stands for [input.file], "hub@NAME"
// for [input.onHub], and "QUESTION" for one.
func (in input) arguments(line string) []string {
	words := strings.Fields(line)
	for i, word := range words {
		if name, ok := strings.CutPrefix(word, "@"); ok {
			words[i] = in.file(name)
		} else if name, ok := strings.CutPrefix(word, "hub@"); ok {
			words[i] = in.onHub(name)
		} else if word == "QUESTION" {
			words[i] = question
		}
	}
	return words
}

const question = "Where was the director born?"

// file returns the path of a file or folder, which another process writes if it is not there.
func (in input) file(name string) string {
	if name == "tiny" { // it has only one size
		in.N = 1
	}
	if _, err := os.Stat(in.path(name)); err != nil {
		order{input: in, File: name}.give()
	}
	return in.path(name)
}

func (in input) path(name string) string {
	return filepath.Join(in.Inputs, fmt.Sprint(in.N, "-", name))
}

func (in input) write(name string) {
	path := in.path(name)
	check(os.MkdirAll(in.Inputs, 0o700))
	switch strings.TrimSuffix(name, filepath.Ext(name)) {
	case "questions":
		check(datasets.Write(ctx, path, datasets.All(in.questions())))
	case "quiz":
		check(datasets.Write(ctx, path, datasets.All(in.quiz())))
	case "long":
		writeText(path, in.longText())
	case "documents":
		for _, d := range in.documents() {
			writeText(filepath.Join(path, d.ID), d.Text)
		}
	case "translations", "references":
		lines, references := in.translations()
		if name == "references.txt" {
			lines = references
		}
		writeText(path, strings.Join(lines, "\n")+"\n")
	case "llm-run":
		evaluation(path, eval.Cell{Model: llm, Data: in.file("questions.jsonl")})()
	case "encoder-run":
		evaluation(path, eval.Cell{Model: in.file("tiny"), Data: in.file("questions.jsonl")})()
	case "tiny":
		writeEncoder(path, 0)
	case "padded":
		writeEncoder(path, in.N)
	case "llama":
		writeLlama(path, in.N)
	default:
		check(fmt.Errorf("there is no input %q", name))
	}
}

func writeText(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(text), 0o600))
}
