<!-- Annotations would not do: an older Maven cannot scan a newer JDK's classes for them. -->
<component-set>
  <components>
    <component>
      <role>org.apache.maven.AbstractMavenLifecycleParticipant</role>
      <role-hint>squiggle</role-hint>
      <implementation>Describer</implementation>
      <requirements>
        <requirement><role>org.apache.maven.project.ProjectDependenciesResolver</role><field-name>resolver</field-name></requirement>
        <requirement><role>org.eclipse.aether.RepositorySystem</role><field-name>repositories</field-name></requirement>
      </requirements>
    </component>
  </components>
</component-set>
