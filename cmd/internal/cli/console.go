package cli

import (
	"encoding/json"
	"fmt"
	"io"
)

// A console is where a command reads and writes.
type console struct {
	in    io.Reader
	out   io.Writer // results
	notes io.Writer // progress, notes and errors
	json  bool      // whether --json was given
}

// note tells the user one line that is not part of the result.
func (c *console) note(format string, args ...any) {
	fmt.Fprintf(c.notes, format+"\n", args...)
}

// printJSON prints a result as one line of JSON.
func (c *console) printJSON(result any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
