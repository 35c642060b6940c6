package httpapi

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
)

// Lines posts body as JSON, and yields the lines of the reply that are not
// blank. A line is valid until the next. The sequence ends after an error, and
// leaving it early cancels the request. It is for the caller to know the last
// line, and to return [BrokeOff] if that never came.
func (c *Client) Lines(ctx context.Context, path string, body any) iter.Seq2[[]byte, error] {
	return c.stream(ctx, path, body, filledLines)
}

// Events is [Client.Lines] for server-sent events. It yields the data of each.
func (c *Client) Events(ctx context.Context, path string, body any) iter.Seq2[[]byte, error] {
	return c.stream(ctx, path, body, ReadEvents)
}

func (c *Client) stream(ctx context.Context, path string, body any, split func(io.Reader) iter.Seq2[[]byte, error]) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		header := http.Header{}
		if c.config.HangsUp {
			header.Set("Connection", "close")
		}
		resp, err := c.send(ctx, http.MethodPost, path, header, body)
		if err != nil {
			yield(nil, err)
			return
		}
		defer resp.Body.Close()
		split(resp.Body)(yield)
	}
}

type byLineKey struct{}

// ByLine returns a context in which [MaxReply] limits each line of a reply, for [EachLine].
func ByLine(ctx context.Context) context.Context { return context.WithValue(ctx, byLineKey{}, true) }

// EachLine calls f with the lines of a response that are not blank, and closes it.
func EachLine(resp *http.Response, f func(line []byte) error) error {
	defer resp.Body.Close()
	for line, err := range filledLines(resp.Body) {
		if err == nil {
			err = f(line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadEvents yields the data of each server-sent event in r.
func ReadEvents(r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var data []byte
		flush := func() bool {
			event := bytes.TrimSuffix(data, []byte("\n"))
			data = data[:0]
			return len(event) == 0 || yield(event, nil)
		}
		for line, err := range lines(r) {
			if err != nil {
				yield(nil, err)
				return
			}
			if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
				data = append(append(data, bytes.TrimPrefix(value, []byte(" "))...), '\n')
			} else if len(line) == 0 && !flush() {
				return
			}
		}
		flush() // some servers leave out the last blank line
	}
}

func filledLines(r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for line, err := range lines(r) {
			if (err != nil || len(bytes.TrimSpace(line)) > 0) && !yield(line, err) {
				return
			}
		}
	}
}

// lines yields the lines of r without their ends. Unlike a [bufio.Scanner], it
// does not yield the part of a line that came before an error.
func lines(r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		buffered := bufio.NewReader(r)
		for {
			line, err := buffered.ReadBytes('\n')
			ended := errors.Is(err, io.EOF)
			if err != nil && !ended {
				yield(nil, err)
				return
			}
			if len(line) > 0 && !yield(bytes.TrimRight(line, "\r\n"), nil) || ended {
				return
			}
		}
	}
}
