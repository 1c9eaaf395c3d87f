// Bank serves account balances over HTTP and as an MCP tool, on 127.0.0.1:$PORT.
package main

import (
	"encoding/json"
	"log"
	"net/http"
	"os"
	"strconv"
)

const shekelsPerDollar = 3.7

var shekels = map[int]float64{1: 444, 2: 37}

type account struct {
	ID         int     `json:"id"`
	BalanceUSD float64 `json:"balance_usd"`
}

func lookUp(id int) (account, bool) {
	balance, found := shekels[id]
	return account{ID: id, BalanceUSD: balance / shekelsPerDollar}, found
}

func getAccount(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	if a, found := lookUp(id); found {
		reply(w, a)
	} else {
		http.NotFound(w, r)
	}
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

func main() {
	http.HandleFunc("GET /accounts/{id}", getAccount)
	http.HandleFunc("POST /mcp", serveMCP)
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}
