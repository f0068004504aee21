package notify_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/boomgate/boomgate/cloud/notify"
)

func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()

	pool, err := notify.New(notify.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	client := &http.Client{Transport: notify.Transport(&http.Transport{})}

	err = pool.Submit(notify.Delivery{
		Destination: "billing",
		Key:         "order-17",
		MaxAttempts: 10,
		Call:        func(ctx context.Context) error { return post(ctx, client, server.URL) },
		Done:        func(r notify.Result) { fmt.Println(r.Outcome, "on attempt", r.Attempts) },
	})
	if err != nil {
		log.Print(err)
	}
	if err := pool.Drain(context.Background()); err != nil {
		log.Print(err)
	}
	// Output: delivered on attempt 1
}

func post(ctx context.Context, client *http.Client, url string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
	if err != nil {
		return notify.Permanent(err)
	}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 64<<10) // so that the connection can be used again

	answer := fmt.Errorf("answered %s", resp.Status)
	switch {
	case resp.StatusCode/100 == 2:
		return nil
	case resp.StatusCode == http.StatusTooManyRequests:
		return notify.RetryAfter(answer, 0)
	case resp.StatusCode/100 == 4:
		return notify.Permanent(answer)
	default:
		return answer
	}
}
