package api

import (
	"bytes"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/sheet"
)

type csvFile struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

// answersCSV describes a route whose answer is a csvFile.
func answersCSV(op huma.Operation) huma.Operation {
	op.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{"text/csv": {}}}}
	return op
}

// download takes a name made of ids and dates, which need no escaping.
func download(name string, write func(io.Writer) error) (*csvFile, error) {
	var file bytes.Buffer
	err := write(&file)
	return &csvFile{sheet.ContentType, `attachment; filename="` + name + `.csv"`, file.Bytes()}, err
}
