package values

import (
	"regexp"

	"github.com/org/verify-action/internal/syntax"
)

// fetchesOne matches the methods by which a model, or a query that starts at one, gives a single record.
var fetchesOne = regexp.MustCompile(`^(a?get|a?first|one|one_or_none|(get|first|one)_or_404|(find|get)_by_(id|pk|uuid)|findByPk|findById|findOne|findOneBy)$`)

// recordOf gives the instance that an object-relational mapper fetches for a class of the repository,
// as in Order.objects.get(pk=key) and get_object_or_404(Order, pk=key).
func (p *Program) recordOf(call *syntax.Node) []Value {
	model := call.X.Root()
	switch {
	case call.Last() == "get_object_or_404":
		model = call.Arg(0, "klass")
	case !call.X.Is(syntax.Attr) || !fetchesOne.MatchString(call.Last()):
		return nil
	}
	if !model.Is(syntax.Name, syntax.Attr) {
		return nil
	}
	held := p.Of(model)
	for len(only(Module, held)) > 0 && model.Parent.Is(syntax.Attr) {
		model = model.Parent
		held = p.Of(model)
	}
	var found []Value
	for _, class := range only(Class, held) {
		// A member that the repository fills is a registry, and no query.
		if len(p.OutsideBases(class.Class)) > 0 && len(only(Object, p.classMember(class.Class, model.Parent.Text))) == 0 {
			found = append(found, Value{Kind: Instance, Class: class.Class})
		}
	}
	return found
}
