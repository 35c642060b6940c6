// Package gate is a test suite that fails when a reader's answers get worse. Its tests
// download a model, so they have a build tag that keeps them out of a plain "go test":
//
//	go test -tags real ./examples/gate
//	SPANQA_UPDATE_BASELINE=1 go test -tags real ./examples/gate   # accepts the present scores
//
// The questions in testdata are model-written.
package gate
