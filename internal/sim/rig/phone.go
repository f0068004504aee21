package rig

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// TestCheckout is the table of a cloud file whose checkout takes no money.
const TestCheckout = "[checkout]\ndriver = \"test\"\ntakes_no_money = true\n"

// PayPage returns the address at which a plate is looked up.
func (c Cloud) PayPage(lot, plate string) string {
	return c.URL + "/pay/" + lot + "?plate=" + url.QueryEscape(plate)
}

var payButton = regexp.MustCompile(`action="(/pay/[^/]+/stay/([0-9a-f-]{36}))">\s*<input type="hidden" name="amount" value="(\d+)"`)

// PayOnPage does what a driver does on the pay page of a cloud with the test checkout.
func (c Cloud) PayOnPage(ctx context.Context, lot, plate string) (stay uuid.UUID, paid money.Amount, err error) {
	page, _, err := browse(ctx, http.MethodGet, c.PayPage(lot, plate), "")
	button := payButton.FindStringSubmatch(page)
	if button == nil {
		return stay, 0, cmp.Or(err, fmt.Errorf("the pay page asks nothing of %s", plate))
	}
	if err := c.checkOut(ctx, c.URL+button[1], "amount="+button[3]); err != nil {
		return stay, 0, err
	}
	amount, err := strconv.ParseInt(button[3], 10, 64)
	return uuid.MustParse(button[2]), money.Amount(amount), err
}

// checkOut sends the form of a pay button, and pays at the test checkout to which that leads.
func (c Cloud) checkOut(ctx context.Context, address, form string) error {
	_, checkout, err := browse(ctx, http.MethodPost, address, form)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(checkout, c.URL+"/pay/test/") {
		return fmt.Errorf("%s led to no test checkout", address)
	}
	_, _, err = browse(ctx, http.MethodPost, checkout, "")
	return err
}

// browse returns the page that a request leads to, and its address.
func browse(ctx context.Context, method, address, form string) (page, reached string, err error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form))
	if err != nil {
		return "", "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := httpClient.Do(request)
	if err != nil {
		return "", "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", "", fmt.Errorf("the pay page answered %s", response.Status)
	}
	body, err := io.ReadAll(response.Body)
	return string(body), response.Request.URL.String(), err
}

// ShopLink makes the link to a shop's page.
func (c Cloud) ShopLink(ctx context.Context, lot, offer string) (string, error) {
	link, err := Call[struct{ URL string }](ctx, c.Client, http.MethodPost, "/lots/"+lot+"/validations/"+offer+"/link", nil)
	return link.URL, err
}
