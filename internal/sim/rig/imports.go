package rig

import (
	"context"
	"net/http"
)

// Merged counts an imported file's rows by what became of them.
type Merged struct {
	Added, Changed, Unchanged, Duplicates int
}

// Import merges a CSV file into one of a lot's lists: passes, blocklist or inside.
func (c Cloud) Import(ctx context.Context, lot, list string, file []byte) (Merged, error) {
	return Call[Merged](ctx, c.Client, http.MethodPost, "/lots/"+lot+"/"+list+"/import", file)
}
