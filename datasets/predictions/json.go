package predictions

import (
	"slices"

	"github.com/spanqa/spanqa/datasets/internal/record"
)

// A jsonReader finds the rows in JSON or JSON Lines, and holds few in memory.
type jsonReader struct {
	record.Parser
	visit func(row) error
	held  record.Value // the object that is being read
}

// readJSON visits the rows of a list or a map. If the text is known to be JSON
// Lines, a list is a row itself.
func readJSON(window record.Window, lines bool, visit func(row) error) error {
	r := &jsonReader{Parser: record.Parser{Window: window}, visit: visit}
	for {
		r.Release()
		first, more := r.Peek()
		var err error
		switch {
		case !more:
			return r.Located(r.Err())
		case first == '{':
			err = r.object()
		case first == '[' && !lines:
			err = r.Each(']', r.element)
		default:
			err = r.element()
		}
		if err != nil {
			return err
		}
	}
}

// element visits the next value as a row.
func (r *jsonReader) element() error {
	r.Release()
	value, err := r.Value(1)
	if err != nil {
		return r.Located(err)
	}
	if first := value.At(0); value.Kind == record.List && first.Kind == record.Object && hasRowFields(first) {
		return r.visitAll(value.Items) // a list of rows, in a file that is misnamed JSON Lines
	}
	return r.visitAll([]record.Value{value})
}

// object visits the next object: as one row, as a map from ids to rows, or as a
// wrapper around either.
func (r *jsonReader) object() error {
	const widestRow = 1000 // an object with more fields is a map, and is streamed
	r.held = record.Value{Kind: record.Object, Line: int32(r.Line + 1), Items: r.held.Items[:0]}
	object, isMap := &r.held, false
	err := r.Each('}', func() error {
		name, err := r.Name()
		if err != nil {
			return r.Located(err)
		}
		field, err := r.Value(1)
		if err != nil {
			return r.Located(err)
		}
		field.Name = name
		object.Items = append(object.Items, field)
		if isMap = isMap || len(object.Items) > widestRow; isMap {
			err, object.Items = r.visitAll(object.Items), object.Items[:0]
			r.Release()
		}
		return err
	})
	if err != nil || isMap {
		return err
	}
	if isRow(object) {
		return r.visit(row{value: object, line: int(object.Line)})
	}
	if wrapped := object.Field(wrapperNames...); wrapped.Nested() {
		return r.visitAll(wrapped.Items)
	}
	return r.visitAll(object.Items)
}

func (r *jsonReader) visitAll(values []record.Value) error {
	for i := range values {
		if err := r.visit(row{key: values[i].Name, value: &values[i], line: int(values[i].Line)}); err != nil {
			return err
		}
	}
	return nil
}

// wrapperNames are those of fields that hold all the rows. HotpotQA's is "answer".
var wrapperNames = []string{"predictions", "answer", "data", "results", "items", "rows", "pairs"}

// isRow tells an object with named fields from a map and a wrapper.
func isRow(object *record.Value) bool {
	return hasRowFields(object) || !object.Field(wrapperNames...).Nested() &&
		slices.ContainsFunc(object.Items, func(field record.Value) bool { return columns{}.IsQuestion(field.Name) })
}

func hasRowFields(object *record.Value) bool {
	return object.Field(predictionNames...) != record.None || object.Field(idNames...) != record.None
}
