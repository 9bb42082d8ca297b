import { Cart } from "./cart.js";

function formatPrice(cents, currency) {
  return `${(cents / 100).toFixed(2)} ${currency.toUpperCase()}`;
}

export function receipt(cart, message, extra) {
  if (cart.isEmpty()) {
    return "Nothing to pay.";
  }
  const amount = formatPrice(cart.total(), "eur");
  console.log(message, extra);
  return `${cart.owner} pays ${amount}`;
}

export function demo() {
  const cart = new Cart("guest");
  cart.add("Tea", 450);
  cart.add("Teapot", 2900);
  return receipt(cart);
}
