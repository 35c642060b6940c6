package langchain

import (
	"net/http"
	"path"
	"reflect"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/spanqa/spanqa/backends"
)

// A provider is what is known of one of langchaingo's own models.
type provider struct {
	oneMessage       bool // it reads only the first message
	dropsTemperature bool
	dropsTopP        bool
	copyable         bool // its HTTP client is client.httpClient, and neither struct has a lock
}

var providers = map[string]provider{
	"anthropic":   {copyable: true},
	"ollama":      {copyable: true},
	"openai":      {copyable: true, dropsTopP: true},
	"huggingface": {copyable: true, oneMessage: true},
	"cohere":      {oneMessage: true, dropsTemperature: true, dropsTopP: true},
	"cloudflare":  {dropsTemperature: true, dropsTopP: true},
	"mistral":     {dropsTopP: true},
	"ernie":       {oneMessage: true},
	"local":       {oneMessage: true},
	"palm":        {oneMessage: true},
	"watsonx":     {oneMessage: true},
}

// providerOf goes by the model's package, which cannot be imported without linking it.
func providerOf(name string, model llms.Model) provider {
	t := reflect.TypeOf(model)
	if t == nil || t.Kind() != reflect.Pointer || !strings.HasPrefix(t.Elem().PkgPath(), "github.com/tmc/langchaingo/") {
		return provider{}
	}
	pkg := path.Base(t.Elem().PkgPath())
	p := providers[pkg]
	for _, family := range []string{":gpt-5", ":o1-", ":o3"} {
		p.dropsTemperature = p.dropsTemperature || pkg == "openai" && strings.Contains(name, family)
	}
	return p
}

// drops names an option of the request that the model would leave out in silence, if there is one.
func (p provider) drops(req backends.Request) string {
	switch {
	case p.dropsTemperature && req.Temperature != nil:
		return "temperature"
	case p.dropsTopP && req.TopP != nil:
		return "top-p"
	}
	return ""
}

// equipped returns a copy of a model whose requests go through [HTTPClient].
// langchaingo takes a client only while it builds a model, hence the reflection.
// A model that is laid out in another way is returned as it is.
func equipped(model llms.Model) llms.Model {
	outer, client := copyWithField(reflect.ValueOf(model), "client")
	inner, doer := copyWithField(client, "httpClient")
	if !doer.IsValid() {
		return model
	}
	base, ok := reflect.TypeAssert[*http.Client](doer)
	if !ok {
		return model
	}
	doer.Set(reflect.ValueOf(HTTPClient(base)))
	client.Set(inner)
	return outer.Interface().(llms.Model)
}

// copyWithField returns a pointer to a copy of a struct, and one of the copy's
// unexported fields, ready to be set. The field is invalid if there is none.
func copyWithField(pointer reflect.Value, name string) (copied, field reflect.Value) {
	if pointer.Kind() != reflect.Pointer || pointer.Elem().Kind() != reflect.Struct {
		return copied, field
	}
	copied = reflect.New(pointer.Elem().Type())
	copied.Elem().Set(pointer.Elem())
	if field = copied.Elem().FieldByName(name); field.IsValid() {
		field = reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
	}
	return copied, field
}
