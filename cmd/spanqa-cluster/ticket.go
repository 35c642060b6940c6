package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spanqa/spanqa/cmd/internal/cli"
	"github.com/spanqa/spanqa/internal/atomicfile"
)

// A ticket is in a run's folder from before its job starts until the results are in
// the journal, so that the same command waits for that job and submits no other.
type ticket struct {
	Format int      `json:"format"`
	Job    string   `json:"job"`
	Shards int      `json:"shards"`
	Items  int      `json:"items"`
	Files  []string `json:"files"`
}

const ticketFormat = 1

// ticketFolder has a lock of its own, since the run takes and leaves that of its folder.
func ticketFolder(dir string) string { return filepath.Dir(cli.TicketPath(dir)) }

func readTicket(dir string) (t ticket, err error) {
	data, err := os.ReadFile(cli.TicketPath(dir))
	if err != nil {
		return t, err
	}
	if json.Unmarshal(data, &t) != nil || t.Format != ticketFormat || t.Job == "" || t.Shards <= 0 {
		return t, fmt.Errorf("%s is damaged, or of another version", cli.TicketPath(dir))
	}
	return t, nil
}

func (t ticket) write(dir string) error {
	t.Format = ticketFormat
	data, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(cli.TicketPath(dir), data)
}
