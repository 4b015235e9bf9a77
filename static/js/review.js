// A "Comment" link leads to the one comment form. This also picks what the comment is about.
document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-about]");
  if (!link) return;
  event.preventDefault();
  document.getElementById("about").value = link.dataset.about;
  document.getElementById("remark").focus();
});
