package models

import (
	"cmp"
	"os"
	"strings"
	"unicode"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/backends/openai"
	"github.com/spanqa/spanqa/backends/pool"
)

// servers returns the driver of one address, or a pool of a list of them.
func servers(list string, o Options, open func(address string) backends.Driver) backends.Driver {
	addresses := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(addresses) == 1 {
		return open(addresses[0])
	}
	return pool.New(addresses, open, o.Pool)
}

func openLlamaCpp(list string, o Options) backends.Driver {
	return servers(list, o, func(address string) backends.Driver { return llamacpp.New(address, o.LlamaCpp) })
}

func isLlamaCpp(driver backends.Driver) bool {
	_, single := driver.(*llamacpp.Driver)
	return single || strings.HasPrefix(driver.Name(), "pool of llamacpp:")
}

func namesVLLM(name string) bool {
	model, list, _ := strings.Cut(name, "@")
	return model != "" && list != "" && !strings.Contains(model, "://")
}

func openVLLM(name string, o Options) backends.Driver {
	model, list, _ := strings.Cut(name, "@")
	return servers(list, o, func(address string) backends.Driver {
		options := o.OpenAI
		options.Dialect, options.Key = openai.VLLM, cmp.Or(options.Key, os.Getenv("VLLM_API_KEY"))
		base, query, _ := strings.Cut(address, "?")
		options.URL = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(base, "/"), "/v1")+"/v1?"+query, "?")
		return openai.New(model, options)
	})
}
