// Package train turns labelled examples into a model of your own: an encoder that
// backends/encoder runs, or a tuned language model for llama-server.
//
// Go makes the tokens, windows and labels, with the code that inference uses. A
// short Python program, which is part of this package, runs transformers and peft
// over them. It gets its environment from uv, unless it is given an interpreter.
//
// A job lives in a folder. After a crash or a cancelled context, the same call goes
// on from the last saved state. The folder is a model only once the job is done.
package train
