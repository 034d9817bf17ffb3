package install

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/settingsedit"
)

// item is a string that Vanzik added to a list for the sake of one of its hooks.
type item struct {
	Kind  feature.Kind `json:"kind"`
	Keys  []string     `json:"keys"`
	Value string       `json:"value"`
}

// find returns the path of the item's list, and its index there or -1.
func (it item) find(doc *settingsedit.Document) (list settingsedit.Path, index int) {
	list = feature.PathOf(it.Keys)
	value, _ := doc.Get(list)
	return list, slices.IndexFunc(value.Elements(), func(v settingsedit.Value) bool { return gjson.ParseBytes(v.JSON()).Str == it.Value })
}

// PutItem adds a string, such as a permission, to the list under keys. It goes
// when the file's hook of that kind does, unless it was there before.
func (s *Session) PutItem(place Place, kind feature.Kind, keys []string, value string) error {
	f, err := s.File(place)
	if err != nil {
		return err
	}
	it := item{kind, keys, value}
	list, index := it.find(f.doc)
	if index >= 0 {
		return nil
	}
	f.undo.Items = append(slices.Clone(f.undo.Items), it)
	return f.doc.Append(list, gjson.AppendJSONString(nil, value))
}

// dropItems removes the items of the given kinds of hook.
func (s *Session) dropItems(place Place, kinds []feature.Kind) error {
	f, err := s.File(place)
	if err != nil {
		return err
	}
	var left []item
	for _, it := range f.undo.Items {
		if !slices.Contains(kinds, it.Kind) {
			left = append(left, it)
		} else if list, index := it.find(f.doc); index >= 0 {
			if err := f.doc.Remove(list.Child(index)); err != nil {
				return err
			}
		}
	}
	f.undo.Items = left
	return nil
}
