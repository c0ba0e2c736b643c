Click <b>Save</b> to keep your <a href="/help">custom settings</a>.
<i>Hello {name}, you have <b>%d new messages</b>.</i>
Open the <ui>File</ui> menu.<br/>Then choose <ui>Print &amp; Share</ui>.
