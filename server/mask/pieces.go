package mask

import "github.com/vanzik/vanzik/engine"

// Pieces masks the pieces of a request in place, as [Check] does its decision.
func Pieces(req engine.Request, pieces []engine.Piece) {
	var m masker
	for _, text := range [...]string{req.Command, req.URL, req.Path} {
		m.text(text)
	}
	m.arguments(req.Meta[engine.MetaArguments])
	for i := range pieces {
		piece := &pieces[i]
		for _, secret := range m.found {
			piece.Target, piece.Reason = hide(piece.Target, secret), hide(piece.Reason, secret)
		}
		piece.Target = Text(piece.Target)
	}
}
