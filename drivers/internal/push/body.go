package push

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
)

const (
	// maxBody is several times a post with three full-size pictures.
	maxBody   = 8 << 20
	maxFields = 64
)

var (
	errTooLarge = fmt.Errorf("a body over the limit of %d MiB; send fewer or smaller pictures", maxBody>>20)
	errBroken   = errors.New("a body that was cut short or is not a well-formed form; check the network")
)

// readBody calls use at most once, as soon as the document has arrived, so that the
// pictures after it delay no read. It returns a form's largest JPEG, which is the scene.
func (p Protocol) readBody(contentType string, body io.Reader, use func(document []byte) error) (scene []byte, err error) {
	mediaType, parameters, _ := mime.ParseMediaType(contentType)
	if boundary := parameters["boundary"]; boundary != "" {
		return p.readParts(multipart.NewReader(body, boundary), use)
	}
	document, err := io.ReadAll(body)
	if err != nil {
		return nil, bodyError(err)
	}
	// Some senders give a bare document this type, so it is a form only if it has the field.
	if mediaType == "application/x-www-form-urlencoded" && p.IsDocument != nil {
		form, _ := url.ParseQuery(string(document))
		for name := range form {
			if p.IsDocument(Field{Name: name}) {
				document = []byte(form.Get(name))
			}
		}
	}
	return nil, use(document)
}

func (p Protocol) readParts(form *multipart.Reader, use func([]byte) error) (scene []byte, err error) {
	used := false
	for range maxFields + 1 {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // A form that is cut short wraps io.EOF.
			if used {
				return scene, nil
			}
			return scene, use(nil)
		}
		if err != nil {
			return nil, bodyError(err)
		}
		content, err := io.ReadAll(part)
		switch field := (Field{part.FormName(), part.FileName(), part.Header.Get("Content-Type")}); {
		case err != nil:
			return nil, bodyError(err)
		case isJPEG(content):
			if len(content) > len(scene) {
				scene = content
			}
		case !used && p.IsDocument != nil && p.IsDocument(field):
			used = true
			if err := use(content); err != nil {
				return nil, err
			}
		}
	}
	return nil, fmt.Errorf("a form over the limit of %d fields", maxFields)
}

func bodyError(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	}
	return errBroken
}
