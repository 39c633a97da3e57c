// A link from the host holds the token after a #. It goes into the form, and out of the address.
"use strict";

function followLink() {
  const token = addressFields().get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname);
  byId("token").value = token;
  // A rival's link must not quietly swap the account that the next upload goes to.
  if (!byId("already")) byId("signin").submit();
}

addEventListener("hashchange", followLink);
followLink();
